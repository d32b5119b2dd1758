import { and, arrayOverlaps, eq, gt, isNotNull, lt, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { deliveries, destinations } from "@/db/schema/notifications";
import type { Store } from "@/db/store";
import { type Time, timeAt } from "@/lib/domain/envelope";
import type { Copies } from "@/lib/domain/events/staff";
import { isSlackApp } from "@/lib/domain/notifications/channels";
import type { ErasureData } from "@/lib/domain/notifications/notice";
import { overlaps, type Range } from "@/lib/log/ranges";
import type { Workspace } from "@/lib/server/platform/caller";
import { detailErasedBy } from "../proof/staff-events";
import { type Destination, eventAt, type NewDelivery } from "./store";

export interface Erasure {
  id: string;
  seq: number;
  at: Time;
  /** The events whose detail it took. */
  removed: Range[];
}

export async function erasureAt(workspace: Workspace, seq: number): Promise<Erasure> {
  const { envelope } = await eventAt(workspace, seq);
  if (envelope.event_type !== "data.erased") throw new Error(`Event ${seq} is not an erasure.`);
  return {
    id: envelope.data.erasure_id,
    seq,
    at: envelope.recorded_at,
    removed: await detailErasedBy(workspace, envelope),
  };
}

/** True of a delivery that set out with anything of the actions that these events belong to. */
function carriedAnyOf(ranges: readonly Range[]): SQL | undefined {
  const [firsts, lasts] = [0, 1].map((end) => sql.param(ranges.map((range) => range[end])));
  const seqs = sql`array(select generate_series(first, last) from unnest(${firsts}::bigint[], ${lasts}::bigint[]) as erased (first, last))`;
  const actionKeys = query
    .selectDistinct({ key: sql`${events.actionKey} collate "default"` })
    .from(events)
    .where(and(sql`${events.seq} = any(${seqs})`, isNotNull(events.actionKey)));
  return and(isNotNull(deliveries.leftAt), arrayOverlaps(deliveries.actionKeys, sql`array${actionKeys}`));
}

/** The events that were handed to a destination's stream, if any were. */
const streamed = ({ streamedFrom, streamedTo }: Destination): Range | undefined =>
  streamedFrom !== null && streamedTo !== null && streamedTo > streamedFrom
    ? [streamedFrom, streamedTo - 1]
    : undefined;

/** For an erasure's certificate: every destination, removed or not, that was sent any of these events or their actions. */
export async function destinationsThatReceived(
  store: Store,
  ranges: readonly Range[],
): Promise<Copies["destinations"]> {
  const [all, messaged] = await Promise.all([
    store.select().from(destinations).orderBy(destinations.createdAt, destinations.id),
    store.selectDistinct({ id: deliveries.destinationId }).from(deliveries).where(carriedAnyOf(ranges)),
  ]);
  return all
    .filter((destination) => {
      const stream = streamed(destination);
      return (stream && overlaps(ranges, ...stream)) || messaged.some(({ id }) => id === destination.id);
    })
    .map(({ id, name, region, removedAt }) => ({ id, name, region, notified: removedAt === null }));
}

const heldBy = (destination: Destination, erasure: Erasure): SQL | undefined =>
  and(eq(deliveries.destinationId, destination.id), lt(deliveries.seq, erasure.seq), carriedAnyOf(erasure.removed));

/** The erased events that a destination's stream has carried. */
export function streamedPart(destination: Destination, erasure: Erasure): Range[] {
  const stream = streamed(destination);
  if (!stream) return [];
  return erasure.removed
    .map(([from, to]): Range => [Math.max(from, stream[0]), Math.min(to, stream[1])])
    .filter(([from, to]) => from <= to);
}

/** Who was sent a message with erased data: addresses for e-mail, and null for a channel that has none. */
export async function holdersAt(store: Store, destination: Destination, erasure: Erasure): Promise<(string | null)[]> {
  const rows = await store
    .selectDistinct({ recipient: deliveries.recipient })
    .from(deliveries)
    .where(heldBy(destination, erasure));
  return rows.map(({ recipient }) => recipient);
}

/** The Slack app deletes its own messages. One that is being posted just now is among them. */
export async function deletionsAt(store: Store, destination: Destination, erasure: Erasure): Promise<NewDelivery[]> {
  if (!isSlackApp(destination.channel)) return [];
  const held = await store
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(heldBy(destination, erasure), or(isNotNull(deliveries.posted), eq(deliveries.status, "pending"))));
  return held.map(({ id }) => ({ type: "message.deleted", seq: erasure.seq, amends: id }));
}

/** What one recipient at a destination must delete. From the Slack app, that is only what it cannot find itself. */
export async function owedBy(
  store: Store,
  destination: Destination,
  recipient: string | null,
  erasure: Erasure,
): Promise<ErasureData> {
  const sent = await store
    .select({ id: deliveries.id, leftAt: deliveries.leftAt })
    .from(deliveries)
    .where(
      and(
        heldBy(destination, erasure),
        recipient === null ? undefined : eq(deliveries.recipient, recipient),
        isSlackApp(destination.channel) ? gt(deliveries.unanswered, 0) : undefined,
      ),
    )
    .orderBy(deliveries.leftAt, deliveries.id);
  return {
    erasure_id: erasure.id,
    messages: sent.flatMap(({ id, leftAt }) => (leftAt ? { id, sent_at: timeAt(leftAt) } : [])),
    events: streamedPart(destination, erasure),
  };
}
