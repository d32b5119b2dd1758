import { sql } from "@/db/client";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { pendingChanges } from "../two-person/requests";

/** What every open page follows. */
export interface Pulse {
  /** How many events the workspace's log holds. */
  size: number;
  /** How many actions await approval, counted up to 1,000, and changes that await a second admin. */
  waiting: number;
}

export async function readPulse(caller: Caller): Promise<Pulse> {
  authorize(caller, "log:read");
  const { id } = caller.workspace;
  const [pulse] = await sql()<[Pulse]>`
    select size, (
      select count(*) from (
        select from actions where workspace_id = ${id} and state = 'awaiting_approval' and gated limit 1000
      ) waiting
    ) as waiting
    from log_heads where workspace_id = ${id}`;
  const changes = can(caller, "changes:confirm") ? await pendingChanges(caller) : [];
  return { size: pulse.size, waiting: pulse.waiting + changes.length };
}
