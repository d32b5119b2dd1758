import { sql } from "@/db/client";
import { type Destination, enqueue } from "./store";

const BATCH = { plain: 500, withPayloads: 50 };

/** Queues the stream's next piece once the last has arrived. That keeps it in order, and the backlog in the log. */
export async function planStream(destination: Destination): Promise<void> {
  if (!destination.topics.includes("log")) return;
  const carriesPayloads = destination.fields.some((field) => ["text", "input", "output"].includes(field));
  await sql().begin(async (tx) => {
    const [{ seq }] = await tx<
      [{ seq: number }]
    >`select streamed_to as seq from destinations where id = ${destination.id} for update`;
    const [next] = await tx<{ count: number }[]>`
      select least(size - ${seq}, ${carriesPayloads ? BATCH.withPayloads : BATCH.plain}) as count from log_heads
      where workspace_id = ${destination.workspaceId} and size > ${seq} and not exists (
        select from deliveries where destination_id = ${destination.id} and status = 'pending' and type = 'log.appended')`;
    if (!next) return;
    await tx`update destinations set streamed_to = ${seq + next.count} where id = ${destination.id}`;
    // The range on the destination is the lasting record of what the stream carried, so only its last piece is kept.
    await tx`delete from deliveries where destination_id = ${destination.id} and type = 'log.appended'`;
    await enqueue(tx, destination, [{ type: "log.appended", seq, count: next.count }]);
  });
}
