import { and, desc, eq, notExists, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { revisits } from "@/db/schema/history";
import { announcedFindings } from "@/db/schema/notifications";
import { inTransaction, type Store } from "@/db/store";
import { isForPrograms } from "@/lib/domain/notifications/channels";
import type { Workspace } from "@/lib/server/platform/caller";
import { recipientsOf } from "./recipients";
import { type Destination, enqueue, updateDestination } from "./store";

/** The pause gathers an import's findings into one message, and bounds the cost of comparing. */
const CHECK_EVERY_MS = 10_000;
const MOST_AT_ONCE = 1000;

const isNewTo = (destinationId: string) =>
  and(
    eq(findings.status, "open"),
    notExists(
      query
        .select()
        .from(announcedFindings)
        .where(and(eq(announcedFindings.destinationId, destinationId), eq(announcedFindings.findingKey, findings.key))),
    ),
  );

/** A destination that starts on findings hears nothing of those that are open already. */
export async function skipOpenFindings(store: Store, destinationId: string): Promise<void> {
  await store.insert(announcedFindings).select(
    query
      .select({ destinationId: sql<string>`${destinationId}`.as("destination_id"), findingKey: findings.key })
      .from(findings)
      .where(isNewTo(destinationId)),
  );
}

export async function planFindings(workspace: Workspace, destination: Destination, logSize: number): Promise<void> {
  const { id, topics, channel, findingsCursor, findingsCheckedAt } = destination;
  const rested = Date.now() - (findingsCheckedAt?.getTime() ?? 0) >= CHECK_EVERY_MS;
  if (!topics.includes("findings") || findingsCursor >= logSize || !rested) return;
  const recipients = (await recipientsOf(workspace, destination))("finding.opened");

  await inTransaction(workspace, async (store) => {
    // This locks the destination, so that two nodes do not both find the same ones new.
    await updateDestination(store, id, { findingsCheckedAt: new Date() });
    // A revisit raises findings without adding to the log.
    const isSettled = (await store.select({ id: revisits.id }).from(revisits).limit(1)).length === 0;
    const fresh = await store
      .select({ key: findings.key, actionKey: findings.actionKey })
      .from(findings)
      .where(isNewTo(id))
      .orderBy(desc(findings.at), findings.key)
      .limit(MOST_AT_ONCE);
    if (isSettled && fresh.length < MOST_AT_ONCE) await updateDestination(store, id, { findingsCursor: logSize });
    if (fresh.length === 0) return;
    await store.insert(announcedFindings).values(fresh.map(({ key }) => ({ destinationId: id, findingKey: key })));
    const batches = isForPrograms(channel) ? fresh.map((finding) => [finding]) : [fresh];
    const planned = batches.flatMap((batch) => {
      const about = { findingKeys: batch.map(({ key }) => key), actionKeys: batch.map(({ actionKey }) => actionKey) };
      return recipients.map((recipient) => ({
        type: "finding.opened" as const,
        seq: logSize - 1,
        ...about,
        recipient,
      }));
    });
    await enqueue(store, destination, planned);
  });
}
