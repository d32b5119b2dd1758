import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, exists, isNull, lte, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { deliveries, destinations } from "@/db/schema/notifications";
import { type Store, storeOf } from "@/db/store";
import { CHANNELS } from "@/lib/domain/notifications/channels";
import { isForbidden } from "@/lib/domain/notifications/destination";
import type { Notice } from "@/lib/domain/notifications/notice";
import { retryDelay } from "@/lib/domain/notifications/retry";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { findMember } from "../access/roster";
import { compose } from "./compose";
import { planStream } from "./plan-stream";
import { send } from "./send";
import { amendMessage, planUpdates } from "./slack/amend";
import {
  carriesNotice,
  type Delivery,
  type Destination,
  destinationsOf,
  type Failure,
  forbiddenRegions,
  type NoticeDelivery,
  pendingAt,
  type Skip,
  updateDelivery,
  updateDestination,
} from "./store";

/** Longer than any one try. If a node dies while sending, another takes the delivery after this. */
const CLAIM_SECONDS = 60;

const inSeconds = (seconds: number) => sql`now() + make_interval(secs => ${seconds})`;

/** Takes a due delivery: the one named, or else the oldest. */
export async function claim(store: Store, destination: Destination, id?: string): Promise<Delivery | undefined> {
  // Stored times are rounded to the millisecond, so one that was queued just now may lie ahead.
  const isDue = lte(deliveries.dueAt, inSeconds(0.001));
  const next = query
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(pendingAt(destination.id), isDue, id === undefined ? undefined : eq(deliveries.id, id)))
    .orderBy(deliveries.dueAt, deliveries.seq)
    .limit(1)
    .for("update", { skipLocked: true });
  const [delivery] = await store
    .update(deliveries)
    .set({ tries: sql`${deliveries.tries} + 1`, dueAt: inSeconds(CLAIM_SECONDS) })
    .where(eq(deliveries.id, next))
    .returning();
  return delivery;
}

/** Reasons not to send that arose after the delivery was queued. A deletion holds no data, and always goes. */
async function objection(
  { workspace }: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
): Promise<string | undefined> {
  if (delivery.type === "data.erased" || delivery.type === "message.deleted") return undefined;
  if (isForbidden(destination.region, await forbiddenRegions(workspace)))
    return `The region ${destination.region} is forbidden.`;
  if (delivery.recipient === null || destination.recipients.includes(delivery.recipient)) return undefined;
  const member = await findMember(storeOf(workspace), delivery.recipient);
  return member && member.status !== "disabled" ? undefined : "The recipient no longer has access.";
}

/**
 * Notes that data is about to leave, then reads it. The note waits for the log's lock, so an erasure either sees it and
 * lists the destination, or has finished, and the data is no longer there to read.
 */
async function setOut(
  caller: OperatorCaller,
  destination: Destination,
  delivery: NoticeDelivery,
): Promise<Notice | Skip> {
  const logIsFree = exists(query.select({ size: logHeads.size }).from(logHeads).for("share"));
  await storeOf(caller.workspace)
    .update(deliveries)
    .set({ leftAt: sql`coalesce(${deliveries.leftAt}, now())` })
    .where(and(eq(deliveries.id, delivery.id), logIsFree));
  return await compose(caller, destination, delivery);
}

async function attempt(
  caller: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
  stopping: AbortSignal,
): Promise<Failure | Skip | undefined> {
  if (!carriesNotice(delivery)) return await amendMessage(caller, destination, delivery, stopping);
  const notice = await setOut(caller, destination, delivery);
  return "skip" in notice ? notice : await send(caller.workspace, destination, delivery, notice, stopping);
}

async function recordFailure(
  store: Store,
  destination: Destination,
  { id, type, tries }: Delivery,
  failure: Failure,
): Promise<void> {
  const stream = type === "log.appended";
  const final = failure.final || type === "destination.tested";
  const delay = final
    ? undefined
    : retryDelay(tries, { stream, retryAfterS: failure.retryAfterS, jitter: Math.random() });
  await store
    .update(deliveries)
    .set({ status: delay ? "pending" : "failed", problem: failure.problem, dueAt: inSeconds(delay ?? 0) })
    .where(and(eq(deliveries.id, id), pendingAt(destination.id)));
  // A limit is on the receiver, not on one message, so the others wait too.
  if (failure.retryAfterS && delay) {
    const dueAt = sql`greatest(${deliveries.dueAt}, ${inSeconds(delay)})`;
    await store.update(deliveries).set({ dueAt }).where(pendingAt(destination.id));
    await updateDestination(store, destination.id, { pausedUntil: inSeconds(delay) });
  }
  if (failure.gone) await updateDestination(store, destination.id, { stoppedAt: sql`now()` });
}

/** Makes one try at a claimed delivery, and records how it went. Resolves to the problem, if there was one. */
export async function deliver(
  caller: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
  stopping: AbortSignal,
): Promise<string | undefined> {
  const store = storeOf(caller.workspace);
  const objected = await objection(caller, destination, delivery);
  if (objected && delivery.type === "log.appended") {
    await recordFailure(store, destination, delivery, { problem: objected });
    return objected;
  }
  const outcome = objected ? { skip: objected } : await attempt(caller, destination, delivery, stopping);
  if (outcome && "skip" in outcome) {
    await updateDelivery(store, delivery.id, { status: "skipped", problem: outcome.skip, leftAt: delivery.leftAt });
    return outcome.skip;
  }
  if (outcome) await recordFailure(store, destination, delivery, outcome);
  else await updateDelivery(store, delivery.id, { status: "delivered", problem: null });
  return outcome?.problem;
}

/** Sends all that is due to one destination, one at a time. */
export async function drain(caller: OperatorCaller, destinationId: string, stopping: AbortSignal): Promise<void> {
  const store = storeOf(caller.workspace);
  while (!stopping.aborted) {
    // Read again each time, so that a narrower list of fields holds from the next message on.
    const [destination] = await destinationsOf(
      store,
      and(eq(destinations.id, destinationId), isNull(destinations.stoppedAt)),
    );
    if (!destination) return;
    await planStream(caller.workspace, destination);
    await planUpdates(caller.workspace, destination);
    const delivery = await claim(store, destination);
    if (!delivery) return;
    await deliver(caller, destination, delivery, stopping);
    const { pauseMs } = CHANNELS[destination.channel];
    if (pauseMs) await sleep(pauseMs);
  }
}
