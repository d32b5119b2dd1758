import type { Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { LoggedEvent } from "@/lib/domain/envelope";
import type { Finding } from "@/lib/domain/findings";
import type { Workspace } from "@/lib/server/platform/caller";
import type { ActionRow } from "../log/read";

export interface ActionChange {
  /** Undefined for a new action. */
  before?: ActionRow;
  after: ActionRow;
  action: Action;
  /** Those that hold for it now. */
  findings: Finding[];
}

/** What one commit, or one step of a rebuild, added. */
export interface Commit {
  workspace: Workspace;
  events: readonly LoggedEvent[];
  actions: readonly ActionChange[];
}

/**
 * Keeps read tables beyond the core's, in the commit's own transaction and after the core's rows are written. List its
 * tables in `runtime/rebuild/tables.ts`.
 */
export interface Projection {
  /** Asked on every commit, so it must be cheap. A commit that no projection wants saves a round trip. */
  wants(commit: Commit): boolean;
  apply(store: Store, commit: Commit): Promise<void>;
}
