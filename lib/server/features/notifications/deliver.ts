import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "@/db/client";
import { storeOf } from "@/db/store";
import { isForbidden } from "@/lib/domain/notifications/destination";
import type { Notice } from "@/lib/domain/notifications/notice";
import { retryDelay } from "@/lib/domain/notifications/retry";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { findMember } from "../access/roster";
import { type Failure, send } from "./channels";
import { compose } from "./compose";
import { planStream } from "./plan-stream";
import { type Delivery, type Destination, forbiddenRegions } from "./store";

/** Longer than any one try. If a node dies while sending, another takes the delivery after this. */
const CLAIM_SECONDS = 60;
const SLACK_PAUSE_MS = 1000;

/** Takes a due delivery: the one named, or else the oldest. */
export async function claim(destination: Destination, id: string | null = null): Promise<Delivery | undefined> {
  const [delivery] = await sql()<Delivery[]>`
    update deliveries set tries = tries + 1, due_at = now() + make_interval(secs => ${CLAIM_SECONDS})
    where id = (
      select id from deliveries
      where destination_id = ${destination.id} and status = 'pending' and due_at <= now() + interval '1 millisecond'
        and id = coalesce(${id}, id)
      order by due_at, seq limit 1 for update skip locked)
    returning *`;
  return delivery;
}

/** Reasons not to send that arose after the delivery was queued. A deletion notice holds no data, and always goes. */
async function objection(
  { workspace }: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
): Promise<string | undefined> {
  if (delivery.type === "data.erased") return undefined;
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
  delivery: Delivery,
): Promise<Notice | { skip: string }> {
  await sql()`
    update deliveries set left_at = coalesce(left_at, now())
    where id = ${delivery.id} and exists (select from log_heads where workspace_id = ${caller.workspace.id} for share)`;
  return await compose(caller, destination, delivery);
}

async function recordFailure(destination: Destination, { id, type, tries }: Delivery, failure: Failure): Promise<void> {
  const stream = type === "log.appended";
  const final = failure.final || type === "destination.tested";
  const delay = final
    ? undefined
    : retryDelay(tries, { stream, retryAfterS: failure.retryAfterS, jitter: Math.random() });
  await sql()`
    update deliveries set status = ${delay ? "pending" : "failed"}, problem = ${failure.problem},
      due_at = now() + make_interval(secs => ${delay ?? 0})
    where id = ${id} and status = 'pending'`;
  // A limit is on the receiver, not on one message, so the others wait too.
  if (failure.retryAfterS && delay) {
    await sql()`
      update deliveries set due_at = greatest(due_at, (select due_at from deliveries where id = ${id}))
      where destination_id = ${destination.id} and status = 'pending'`;
  }
  if (failure.gone) await sql()`update destinations set stopped_at = now() where id = ${destination.id}`;
}

/** Makes one try at a claimed delivery, and records how it went. Resolves to the problem, if there was one. */
export async function deliver(
  caller: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
  stopping: AbortSignal,
): Promise<string | undefined> {
  const objected = await objection(caller, destination, delivery);
  if (objected && delivery.type === "log.appended") {
    await recordFailure(destination, delivery, { problem: objected });
    return objected;
  }
  const notice = objected ? { skip: objected } : await setOut(caller, destination, delivery);
  if ("skip" in notice) {
    await sql()`update deliveries set status = 'skipped', problem = ${notice.skip}, left_at = ${delivery.leftAt} where id = ${delivery.id}`;
    return notice.skip;
  }
  const failure = await send(caller.workspace, destination, delivery, notice, stopping);
  if (failure) await recordFailure(destination, delivery, failure);
  else await sql()`update deliveries set status = 'delivered', problem = null where id = ${delivery.id}`;
  return failure?.problem;
}

/** Sends all that is due to one destination, one at a time. */
export async function drain(caller: OperatorCaller, destinationId: string, stopping: AbortSignal): Promise<void> {
  while (!stopping.aborted) {
    // Read again each time, so that a narrower list of fields holds from the next message on.
    const [destination] = await sql()<Destination[]>`
      select * from destinations where id = ${destinationId} and removed_at is null and stopped_at is null`;
    if (!destination) return;
    await planStream(destination);
    const delivery = await claim(destination);
    if (!delivery) return;
    await deliver(caller, destination, delivery, stopping);
    if (destination.channel === "slack") await sleep(SLACK_PAUSE_MS);
  }
}
