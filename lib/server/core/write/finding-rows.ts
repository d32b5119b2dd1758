import { eq } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { compiled, type Given, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import type { Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { FindingKind } from "@/sdk/src/contract";
import type { ActionChange } from "./projection";

export const findingKey = (workspace: Workspace, actionKey: Key, kind: FindingKind): Key =>
  keysOf(workspace).digest("finding", actionKey + kind);

/** The other columns follow from people's work, and are left as they are. */
const raiseFindings = bulkInsert(findings, {
  only: ["key", "kind", "actionKey", "relatedKey", "at", "holds", "amountMinor", "currency", "verdict"],
  conflict: { target: [findings.workspaceId, findings.key] },
});

/** One statement a finding, so that each is a look-up by primary key whatever the statistics say. */
export const clearFinding = compiled((given: Given<{ key: Key }>) =>
  query.update(findings).set({ holds: false }).where(eq(findings.key, given.key)),
);

export function writeFindings(store: Store, workspace: Workspace, changes: readonly ActionChange[]): Promise<unknown> {
  const raised = changes.flatMap(({ after, findings: holding }) =>
    holding.map(({ kind, relatedKey, amount, verdict }) => ({
      key: findingKey(workspace, after.key, kind),
      kind,
      actionKey: after.key,
      relatedKey,
      at: after.at,
      holds: true,
      verdict,
      amountMinor: amount?.minor,
      currency: amount?.currency,
    })),
  );
  const cleared = changes.flatMap(({ before, after }) =>
    (before?.findingKinds ?? [])
      .filter((kind) => !after.findingKinds?.includes(kind))
      .map((kind) => findingKey(workspace, after.key, kind)),
  );
  return Promise.all([raiseFindings(store, raised), ...cleared.map((key) => clearFinding(store, { key }))]);
}
