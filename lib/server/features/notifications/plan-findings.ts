import { type Sql, sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { recipientsOf } from "./recipients";
import { type Destination, enqueue, type NewDelivery } from "./store";

/** The pause gathers an import's findings into one message, and bounds the cost of comparing. */
const CHECK_EVERY_MS = 10_000;
const MOST_AT_ONCE = 1000;

/** Marks open findings as known to a destination, and returns those that were not. */
export function markAnnounced(
  tx: Sql,
  { id, workspaceId }: Pick<Destination, "id" | "workspaceId">,
  limit: number | null = null,
): Promise<{ key: Key; actionKey: Key }[]> {
  return tx<{ key: Key; actionKey: Key }[]>`
    with fresh as (
      select key, action_key from findings f
      where workspace_id = ${workspaceId} and status = 'open'
        and not exists (select from announced_findings where destination_id = ${id} and finding_key = f.key)
      order by at desc, key limit ${limit}
    ), marked as (insert into announced_findings select ${id}, key from fresh)
    select * from fresh`;
}

export async function planFindings(workspace: Workspace, destination: Destination, logSize: number): Promise<void> {
  const { id, topics, channel, findingsCursor, findingsCheckedAt } = destination;
  const rested = Date.now() - (findingsCheckedAt?.getTime() ?? 0) >= CHECK_EVERY_MS;
  if (!topics.includes("findings") || findingsCursor >= logSize || !rested) return;
  const recipients = (await recipientsOf(workspace, destination))("finding.opened");

  await sql().begin(async (tx) => {
    await tx`update destinations set findings_checked_at = ${new Date()} where id = ${id}`;
    const fresh = await markAnnounced(tx, destination, MOST_AT_ONCE);
    if (fresh.length < MOST_AT_ONCE) await tx`update destinations set findings_cursor = ${logSize} where id = ${id}`;
    if (fresh.length === 0) return;
    // Programs get one finding a request, and people one message for all.
    const batches = channel === "webhook" ? fresh.map((finding) => [finding]) : [fresh];
    const planned = batches.flatMap((batch) =>
      recipients.map(
        (recipient): NewDelivery => ({
          type: "finding.opened",
          seq: logSize - 1,
          findingKeys: batch.map(({ key }) => key),
          actionKeys: batch.map(({ actionKey }) => actionKey),
          recipient,
        }),
      ),
    );
    await enqueue(tx, destination, planned);
  });
}
