import { and, arrayOverlaps, eq, exists, gt, isNotNull, like, not, notInArray, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events, logHeads } from "@/db/schema/log";
import { deliveries } from "@/db/schema/notifications";
import { actions } from "@/db/schema/read";
import { byKey, inTransaction, type Store, storeOf } from "@/db/store";
import { isSlackApp } from "@/lib/domain/notifications/channels";
import type { OperatorCaller, Workspace } from "@/lib/server/platform/caller";
import { type Delivery, type Destination, enqueue, type Failure, type Skip, updateDelivery } from "../store";
import { connectedApp, tokensOf } from "./app";
import { callSlack } from "./call";
import { requestMessage } from "./request-message";

// The message of a request that can still be decided is compared with the log, rather than told of each event. So a
// decision that comes while the message is being posted is not missed.

const isKeptCurrent = isNotNull(deliveries.shownSeq);

const itsAction = sql`${deliveries.actionKeys}[1] collate "C"`;

const isOutdated = (): SQL =>
  exists(
    query
      .select({ seq: events.seq })
      .from(byKey(events))
      .where(
        and(
          eq(events.actionKey, itsAction),
          gt(sql`${events.seq} + 0`, deliveries.shownSeq),
          or(like(events.eventType, "approval.%"), eq(events.eventType, "policy.decided")),
        ),
      ),
  );

/** An approval can be withdrawn or overruled until its action begins. */
const isSettled = (): SQL =>
  exists(
    query
      .select({ key: actions.key })
      .from(byKey(actions))
      .where(and(eq(actions.key, itsAction), notInArray(actions.state, ["awaiting_approval", "approved"]))),
  );

/** Queues an update of each message whose request has moved on, and lets go of those that can change no more. */
export async function planUpdates(workspace: Workspace, destination: Destination): Promise<void> {
  if (!isSlackApp(destination.channel)) return;
  const watched = and(eq(deliveries.destinationId, destination.id), isKeptCurrent);
  const newest = query.select({ seq: sql`${logHeads.size} - 1` }).from(logHeads);
  await inTransaction(workspace, async (store) => {
    const outdated = await store
      .update(deliveries)
      .set({ shownSeq: sql`${newest}` })
      .where(and(watched, isOutdated()))
      .returning({ amends: deliveries.id, seq: deliveries.seq });
    await enqueue(
      store,
      destination,
      outdated.map((message) => ({ type: "message.updated", ...message })),
    );
    await store
      .update(deliveries)
      .set({ shownSeq: null })
      .where(and(watched, isSettled(), not(isOutdated())));
  });
}

async function markOutdated(store: Store, which: SQL | undefined): Promise<void> {
  await store.update(deliveries).set({ shownSeq: -1 }).where(which);
}

/** Has the messages of open requests made afresh, after a change to what they may show or offer. */
export const outdateMessages = (store: Store, which?: SQL): Promise<void> =>
  markOutdated(store, and(isKeptCurrent, which));

/** Takes up again the messages that a delivery's channel has about its request. */
export const reviveMessages = (
  store: Store,
  { destinationId, actionKeys }: Pick<Delivery, "destinationId" | "actionKeys">,
): Promise<void> =>
  markOutdated(
    store,
    and(
      eq(deliveries.destinationId, destinationId),
      arrayOverlaps(deliveries.actionKeys, actionKeys),
      like(deliveries.type, "approval.%"),
      isNotNull(deliveries.posted),
      not(isKeptCurrent),
    ),
  );

/** Updates or deletes the message of an earlier delivery. */
export async function amendMessage(
  { workspace }: OperatorCaller,
  destination: Destination,
  { type, amends }: Delivery,
  stopping: AbortSignal,
): Promise<Failure | Skip | undefined> {
  const store = storeOf(workspace);
  const [original] = await store
    .select()
    .from(deliveries)
    .where(eq(deliveries.id, amends ?? ""));
  if (!original?.posted) return { skip: "The message is not in Slack." };
  const { posted } = original;
  const app = await connectedApp(store);
  const update = type === "message.updated" ? await requestMessage(workspace, app, destination, original) : undefined;
  const { failure } = await callSlack(tokensOf(workspace, app).botToken, stopping, (slack) =>
    update ? slack.chat.update({ ...update, ...posted }) : slack.chat.delete(posted),
  );
  const isGone = failure ? failure.code === "message_not_found" : !update;
  if (failure && !isGone) return failure;
  if (isGone) await updateDelivery(store, original.id, { posted: null, shownSeq: null });
  return undefined;
}
