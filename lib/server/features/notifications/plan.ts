import { sql } from "@/db/client";
import { valueAt } from "@/lib/domain/collections";
import type { Envelope } from "@/lib/domain/envelope";
import { foldAction } from "@/lib/domain/fold";
import { hearsRequest } from "@/lib/domain/notifications/destination";
import type { NoticeType } from "@/lib/domain/notifications/notice";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { owedBy } from "./erasure";
import { scheduleEscalation } from "./escalate";
import { type Recipients, recipientsOf } from "./recipients";
import { type Destination, enqueue, type NewDelivery } from "./store";

const SCAN_EVENTS = 50_000;
const PLAN_EVENTS = 500;

const NOTICES: Partial<Record<Envelope["event_type"], NoticeType>> = {
  "policy.decided": "approval.requested",
  "approval.withdrawn": "approval.requested",
  "approval.escalated": "approval.escalated",
  "approval.granted": "action.approved",
  "approval.denied": "action.denied",
  "approval.expired": "action.expired",
  "approval.invalidated": "action.superseded",
  "data.erased": "data.erased",
};

/** Reported events are history, and nobody waits on them, except for a denial, which ends a gated action too. */
async function notableEvents({ workspaceId, cursor }: Destination, end: number): Promise<Envelope[]> {
  const rows = await sql()<{ envelope: string }[]>`
    select envelope from events
    where workspace_id = ${workspaceId} and seq >= ${cursor} and seq < ${end}
      and event_type = any(${Object.keys(NOTICES)}::text[]) and (source <> 'reported' or event_type = 'approval.denied')
      and (event_type <> 'policy.decided' or envelope like '%"decision":"approval_required"%')
    order by seq limit ${PLAN_EVENTS}`;
  return rows.map(({ envelope }) => JSON.parse(envelope) as Envelope);
}

/** The first of two approvals decides nothing yet. */
function completesApproval({ events }: LoadedAction, seq: number): boolean {
  const soFar = events.map(({ envelope }) => envelope).filter((envelope) => envelope.seq <= seq);
  return foldAction(soFar).permission.status === "approved";
}

function wants(
  destination: Destination,
  all: Destination[],
  type: NoticeType,
  event: Envelope,
  loaded: LoadedAction,
): boolean {
  const { action } = loaded;
  if (!action.gated) return false;
  if (type.startsWith("action.")) {
    return (
      destination.topics.includes("decisions") && (type !== "action.approved" || completesApproval(loaded, event.seq))
    );
  }
  const listeners = all.filter(({ topics }) => topics.includes("approvals"));
  return (
    destination.topics.includes("approvals") &&
    action.state === "awaiting_approval" &&
    hearsRequest(destination, listeners, action.permission.group, type === "approval.escalated")
  );
}

/** Whoever was sent erased data is told, whatever the destination's topics. */
async function deletionNotices(
  destination: Destination,
  recipients: Recipients,
  erasure: Envelope,
): Promise<NewDelivery[]> {
  const { messages, events } = await owedBy(destination, erasure);
  const subscribed = destination.topics.includes("erasures") || events.length > 0;
  const told = new Set([
    ...messages.map(({ recipient }) => recipient),
    ...(subscribed ? recipients("data.erased") : []),
  ]);
  return [...told].map((recipient) => ({ type: "data.erased", seq: erasure.seq, recipient }));
}

/** Turns the next stretch of the log into deliveries. The cursor moves in the same transaction, so each is made once. */
export async function planFromLog(
  caller: OperatorCaller,
  destination: Destination,
  all: Destination[],
  logSize: number,
): Promise<void> {
  if (destination.cursor >= logSize) return;
  const { workspace } = caller;
  const end = Math.min(logSize, destination.cursor + SCAN_EVENTS);
  const events = await notableEvents(destination, end);
  const cursor = (events[PLAN_EVENTS - 1]?.seq ?? end - 1) + 1;
  const keys = new Set(events.flatMap((event) => event.action_key ?? []));
  const actions = new Map(
    (await loadActions(caller, [...keys], { details: false })).map((one) => [one.action.key, one]),
  );
  const recipients = await recipientsOf(workspace, destination);
  const { catalogue } = await settingsOf(workspace);

  const planned: NewDelivery[] = [];
  const requests: [Envelope, LoadedAction][] = [];
  for (const event of events) {
    const [type, loaded] = [NOTICES[event.event_type], valueAt(actions, event.action_key)];
    if (type === "data.erased") planned.push(...(await deletionNotices(destination, recipients, event)));
    if (!type || !loaded || !wants(destination, all, type, event, loaded)) continue;
    const actionKeys = [loaded.action.key];
    planned.push(
      ...recipients(type, loaded.action).map((recipient) => ({ type, seq: event.seq, actionKeys, recipient })),
    );
    if (type === "approval.requested") requests.push([event, loaded]);
  }

  await sql().begin(async (tx) => {
    const moved =
      await tx`update destinations set cursor = ${cursor} where id = ${destination.id} and cursor = ${destination.cursor}`;
    if (moved.count === 0) return;
    await enqueue(tx, destination, planned);
    for (const [request, { action }] of requests) await scheduleEscalation(tx, workspace, catalogue, request, action);
  });
}
