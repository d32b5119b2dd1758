import { and, eq, gte, lt, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { deliveries, destinations } from "@/db/schema/notifications";
import { inTransaction, type Store } from "@/db/store";
import { fitting } from "@/lib/domain/notifications/budget";
import type { Workspace } from "@/lib/server/platform/caller";
import { type Destination, enqueue, updateDestination } from "./store";

const MOST_EVENTS = { plain: 500, withPayloads: 50 };

/** How many events from `seq` on make the next piece. */
async function pieceAt(store: Store, seq: number, most: number): Promise<number> {
  const detailBytes = query
    .select({ bytes: sql`octet_length(${details.body})` })
    .from(details)
    .where(eq(details.seq, events.seq));
  const next = await store
    .select({ bytes: sql<number>`octet_length(${events.envelope}) + coalesce(${detailBytes}, 0)` })
    .from(events)
    .where(and(gte(events.seq, seq), lt(events.seq, seq + most)))
    .orderBy(events.seq);
  return fitting(next, ({ bytes }) => bytes).length;
}

/** Queues the stream's next piece once the last has arrived. That keeps it in order, and the backlog in the log. */
export async function planStream(workspace: Workspace, destination: Destination): Promise<void> {
  if (!destination.topics.includes("log")) return;
  const carriesPayloads = destination.fields.some((field) => ["text", "input", "output"].includes(field));
  const pieces = and(eq(deliveries.destinationId, destination.id), sql`${deliveries.type} = 'log.appended'`);
  await inTransaction(workspace, async (store) => {
    const [locked] = await store.select().from(destinations).where(eq(destinations.id, destination.id)).for("update");
    const [last] = await store.select({ status: deliveries.status }).from(deliveries).where(pieces);
    const seq = locked?.streamedTo ?? null;
    if (seq === null || last?.status === "pending") return;
    const count = await pieceAt(store, seq, carriesPayloads ? MOST_EVENTS.withPayloads : MOST_EVENTS.plain);
    if (count === 0) return;
    await updateDestination(store, destination.id, { streamedTo: seq + count });
    // The range on the destination is the lasting record of what the stream carried, so only its last piece is kept.
    await store.delete(deliveries).where(pieces);
    await enqueue(store, destination, [{ type: "log.appended", seq, count }]);
  });
}
