import { and, eq, exists, gte, lt, ne, or, sql } from "drizzle-orm";
import { anyOf, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { destinations } from "@/db/schema/notifications";
import { actions } from "@/db/schema/read";
import { byKey, inTransaction, type Store, storeOf } from "@/db/store";
import { valueAt } from "@/lib/domain/collections";
import type { Envelope, Key } from "@/lib/domain/envelope";
import { foldAction } from "@/lib/domain/fold";
import { fitting } from "@/lib/domain/notifications/budget";
import { NOTABLE_TYPES, NOTICE_OF } from "@/lib/domain/notifications/causes";
import { hearsDecision, hearsRequest, isForbidden } from "@/lib/domain/notifications/destination";
import type { NoticeType } from "@/lib/domain/notifications/notice";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { OperatorCaller, Workspace } from "@/lib/server/platform/caller";
import { deletionsAt, erasureAt, holdersAt, streamedPart } from "./erasure";
import { type Escalation, escalationOf, schedule } from "./escalate";
import { type Recipients, recipientsOf } from "./recipients";
import { type Destination, enqueue, forbiddenRegions, type NewDelivery } from "./store";

/** One step looks through this many events, takes up this many, and stops once it has this many messages. */
const STEP = { scanned: 50_000, notable: 500, deliveries: 2000 };

interface Notable {
  seq: number;
  type: string;
  actionKey: Key | null;
}

/**
 * The places of the events that may cause a notice. Only a gated action has anyone waiting on it, and a ruling matters
 * only while its action awaits approval. Reported events are history, except a denial, which ends a gated action too.
 */
function notableEvents(store: Store, from: number, end: number): Promise<Notable[]> {
  const concerned = query
    .select({ key: actions.key })
    .from(byKey(actions))
    .where(
      and(
        eq(actions.key, events.actionKey),
        eq(actions.gated, true),
        or(ne(events.eventType, "policy.decided"), eq(actions.state, "awaiting_approval")),
      ),
    );
  return store
    .select({ seq: events.seq, type: events.eventType, actionKey: events.actionKey })
    .from(events)
    .where(
      and(
        gte(events.seq, from),
        lt(events.seq, end),
        anyOf(events.eventType, NOTABLE_TYPES),
        or(ne(events.source, "reported"), eq(events.eventType, "approval.denied")),
        or(anyOf(events.eventType, ["data.erased", "pause.started", "pause.resumed"]), exists(concerned)),
      ),
    )
    .orderBy(events.seq)
    .limit(STEP.notable);
}

const actionKeysIn = (notable: readonly Notable[]): Key[] => [
  ...new Set(notable.flatMap(({ actionKey }) => actionKey ?? [])),
];

/** As many of the events as can have their actions in memory together. */
async function withinBudget(store: Store, notable: Notable[]): Promise<Notable[]> {
  if (notable.length < 2) return notable;
  const sizes = await store
    .select({ key: events.actionKey, bytes: sql`sum(octet_length(${events.envelope}))`.mapWith(Number) })
    .from(byKey(events))
    .where(anyOf(events.actionKey, actionKeysIn(notable)))
    .groupBy(events.actionKey);
  const bytesOf = new Map(sizes.map(({ key, bytes }) => [key, bytes]));
  return fitting(notable, ({ actionKey }) => bytesOf.get(actionKey) ?? 0);
}

/** The first of two approvals decides nothing yet. */
function completesApproval({ events }: LoadedAction, seq: number): boolean {
  const soFar = events.map(({ envelope }) => envelope).filter((envelope) => envelope.seq <= seq);
  return foldAction(soFar).permission.status === "approved";
}

function wants(
  destination: Destination,
  listeners: Destination[],
  type: NoticeType,
  event: Envelope,
  loaded: LoadedAction,
): boolean {
  const { state, permission } = loaded.action;
  if (type.startsWith("action.")) {
    const decides = type !== "action.approved" || completesApproval(loaded, event.seq);
    return destination.topics.includes("decisions") && decides && hearsDecision(destination, permission.groups);
  }
  if (event.event_type === "policy.decided" && event.decision !== "approval_required") return false;
  const escalated = type === "approval.escalated";
  const groups =
    escalated && permission.escalation ? [...permission.groups, permission.escalation.to] : permission.groups;
  return (
    destination.topics.includes("approvals") &&
    state === "awaiting_approval" &&
    hearsRequest(destination, listeners, groups, escalated)
  );
}

const hearsPauses = ({ topics }: Destination): boolean => topics.includes("approvals") || topics.includes("findings");

/** The destinations that can claim a request. One that is sent nothing must not keep it from the others. */
async function listenersAmong(workspace: Workspace, all: Destination[]): Promise<Destination[]> {
  const forbidden = await forbiddenRegions(workspace);
  return all.filter(
    ({ topics, stoppedAt, region }) => topics.includes("approvals") && !stoppedAt && !isForbidden(region, forbidden),
  );
}

/** Whoever was sent erased data is told, whatever the destination's topics. */
async function deletionNotices(
  workspace: Workspace,
  destination: Destination,
  recipients: Recipients,
  seq: number,
): Promise<NewDelivery[]> {
  const erasure = await erasureAt(workspace, seq);
  const subscribed = destination.topics.includes("erasures") || streamedPart(destination, erasure).length > 0;
  const holders = await holdersAt(storeOf(workspace), destination, erasure);
  const told = new Set([...holders, ...(subscribed ? recipients("data.erased") : [])]);
  const notices = [...told].map((recipient): NewDelivery => ({ type: "data.erased", seq, recipient }));
  return [...(await deletionsAt(storeOf(workspace), destination, erasure)), ...notices];
}

interface Plan {
  deliveries: NewDelivery[];
  escalations: Escalation[];
  /** How many of the events it covers. */
  taken: number;
}

async function planFor(
  caller: OperatorCaller,
  destination: Destination,
  all: Destination[],
  notable: Notable[],
): Promise<Plan> {
  const plan: Plan = { deliveries: [], escalations: [], taken: 0 };
  if (notable.length === 0) return plan;
  const { workspace } = caller;
  const fitted = await withinBudget(storeOf(workspace), notable);
  const loadedActions = await loadActions(caller, actionKeysIn(fitted), { details: false });
  const actionAt = new Map(loadedActions.map((loaded) => [loaded.action.key, loaded]));
  const recipients = await recipientsOf(workspace, destination);
  const listeners = await listenersAmong(workspace, all);
  const { catalogue } = await settingsOf(workspace);

  for (const { seq, type: eventType, actionKey } of fitted) {
    if (plan.deliveries.length >= STEP.deliveries) break;
    plan.taken++;
    if (eventType === "data.erased")
      plan.deliveries.push(...(await deletionNotices(workspace, destination, recipients, seq)));
    if ((eventType === "pause.started" || eventType === "pause.resumed") && hearsPauses(destination))
      plan.deliveries.push(
        ...recipients(eventType).map((recipient): NewDelivery => ({ type: eventType, seq, recipient })),
      );
    const loaded = valueAt(actionAt, actionKey);
    const event = loaded?.events.find(({ envelope }) => envelope.seq === seq)?.envelope;
    const type = event && NOTICE_OF[event.event_type];
    if (!loaded || !type || !wants(destination, listeners, type, event, loaded)) continue;
    const { action } = loaded;
    plan.deliveries.push(
      ...recipients(type, action).map((recipient) => ({ type, seq, actionKeys: [action.key], recipient })),
    );
    if (type === "approval.requested") plan.escalations.push(escalationOf(catalogue, event, action));
  }
  return plan;
}

/** Turns the next stretch of the log into deliveries. The cursor moves in the same transaction, so each is made once. */
export async function planFromLog(
  caller: OperatorCaller,
  destination: Destination,
  all: Destination[],
  logSize: number,
): Promise<void> {
  const { id, cursor: from } = destination;
  if (from >= logSize) return;
  const end = Math.min(logSize, from + STEP.scanned);
  const notable = await notableEvents(storeOf(caller.workspace), from, end);
  const plan = await planFor(caller, destination, all, notable);
  const last = notable[plan.taken - 1];
  const isWhole = plan.taken === notable.length && notable.length < STEP.notable;
  const cursor = last && !isWhole ? last.seq + 1 : end;

  await inTransaction(caller.workspace, async (store) => {
    const moved = await store
      .update(destinations)
      .set({ cursor })
      .where(and(eq(destinations.id, id), eq(destinations.cursor, from)))
      .returning({ id: destinations.id });
    if (moved.length === 0) return;
    await enqueue(store, destination, plan.deliveries);
    await Promise.all(plan.escalations.map((escalation) => schedule(store, escalation)));
  });
}
