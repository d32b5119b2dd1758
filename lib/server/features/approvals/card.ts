import { and, desc, eq, isNull, ne, or, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, sifting, storeOf } from "@/db/store";
import type { Action, Permission } from "@/lib/domain/action";
import { hasApproved, wantedGroups } from "@/lib/domain/approvers";
import type { Key, Time } from "@/lib/domain/envelope";
import { aliasOf, proposalIn } from "@/lib/domain/envelope";
import { canWithdraw, whyNotApprove, whyNotDeny } from "@/lib/domain/gate/approve";
import { toActionReply } from "@/lib/domain/gate/reply";
import { changesBetween, type FieldChange, fieldAt, fieldsOf, type InputField } from "@/lib/domain/input-fields";
import { compareEvents } from "@/lib/domain/order";
import type { FactRead } from "@/lib/domain/rules";
import { shownId } from "@/lib/domain/shown-id";
import { approverName } from "@/lib/domain/story/permission-text";
import { toolName } from "@/lib/domain/words";
import { liveTwinsOf } from "@/lib/server/core/gate/look";
import { approverOf } from "@/lib/server/core/gate/people";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { envelopeField } from "@/lib/server/core/log/fields";
import { type LoadedAction, loadActions, toLoggedEvent } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, can, type PersonCaller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { ActionReply, Json } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { type AmountSource, amountSourceOf } from "./amount";
import { approversLacking, BRIEF_COLUMNS, type Brief, groupsWithNobody, toBrief } from "./inbox";
import { holdsOn, type ShownHolds } from "./standings";

/** All that an approver reads before deciding. */
export interface Card extends AmountSource {
  action: ActionReply;
  tool: string;
  /** Why the gate last asked a person, or denied it. */
  whyAsked?: string;
  fields: InputField[];
  /** For a successor: each field that differs from its predecessor's. */
  changes?: FieldChange[];
  agent?: string;
  customer?: string;
  customerAlias?: string;
  onBehalfOf?: string;
  agentsWords: string[];
  customersWords: string[];
  twins: (Brief & { references: string[] })[];
  denied: Brief[];
  onTarget: Brief[];
  holds: ShownHolds;
  /** What the rules read of earlier results, when they last asked. */
  record: FactRead[];
  /** Those whose approval it still needs. */
  groups: string[];
  escalation?: Permission["escalation"];
  /** The groups among those in which nobody can approve it. */
  unstaffed: string[];
  /** How many approvers the workspace is short of, for this request. */
  lacking: number;
  /** Those who have approved. They stay here if it is then denied or expires. */
  approvedBy: string[];
  /** The person who denied it, if one did. */
  deniedBy?: string;
  /** Why this person has no buttons. One who has none of these reasons can deny it, even once it is approved. */
  cannotDecide?: string;
  /** Why they can only deny. */
  cannotApprove?: string;
  hasApproved: boolean;
  canWithdraw: boolean;
  canReopen: boolean;
}

async function customersWords({ workspace }: Caller, { conversationKey, traceKey }: Action): Promise<string[]> {
  const inThread = or(
    conversationKey && eq(events.conversationKey, conversationKey),
    traceKey && eq(events.traceKey, traceKey),
  );
  if (!inThread) return [];
  // Sorting by an expression keeps the planner from reading the whole log backwards.
  const newest = query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(byKey(events))
    .where(
      and(
        inThread,
        isNull(events.actionKey),
        eq(events.eventType, "message.recorded"),
        eq(envelopeField("role"), "customer"),
      ),
    )
    .orderBy(desc(sifting(events.seq)))
    .limit(3)
    .as("newest");
  const rows = await storeOf(workspace)
    .select({ envelope: newest.envelope, body: details.body })
    .from(newest)
    .innerJoin(details, eq(details.seq, newest.seq));
  const messages = rows.map(toLoggedEvent).sort((a, b) => compareEvents(a.envelope, b.envelope));
  return messages.flatMap(({ detail }) => detail?.text ?? []);
}

async function earlierOnTarget({ workspace }: Caller, { targetKey, key }: Action): Promise<Brief[]> {
  if (!targetKey) return [];
  const rows = await storeOf(workspace)
    .select(BRIEF_COLUMNS)
    .from(byKey(actions))
    .where(and(eq(actions.targetKey, targetKey), ne(actions.key, key), sql`${actions.kind} is distinct from 'read'`))
    .orderBy(desc(actions.firstSeq))
    .limit(8);
  return rows.map(toBrief);
}

const fieldsIn = ({ action, events }: LoadedAction): InputField[] => {
  const detail = proposalIn(events)?.detail;
  return detail?.input === undefined ? [] : fieldsOf(detail.input, action.unhashed);
};

function whyNot(caller: Caller, action: Action, now: Time): Pick<Card, "cannotDecide" | "cannotApprove"> {
  if (caller.kind !== "person" || !can(caller, "approvals:decide")) {
    return { cannotDecide: "Only an approver can decide. An admin can give you that role." };
  }
  const approver = approverOf(caller);
  return {
    cannotDecide: whyNotDeny(action, approver)?.message,
    cannotApprove: hasApproved(action.permission, caller.id)
      ? undefined
      : whyNotApprove(action, approver, now)?.message,
  };
}

export async function cardOf(caller: Caller, actionId: string): Promise<Card | undefined> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const [loaded] = await loadActions(caller, [keysOf(workspace).id(actionId)]);
  if (!loaded?.action.gated) return undefined;
  const { action } = loaded;
  const { permission } = action;
  const approvedBy = permission.approvals.map(({ by }) => by);
  const denier = loaded.events.find(({ envelope }) => envelope.event_type === "approval.denied")?.envelope;
  const neighbours = await liveTwinsOf(workspace, action);
  const nearKeys: Key[] = [...permission.relatedKeys, ...neighbours.map(({ key }) => key)];
  const [near, [predecessor], words, onTarget, names, settings] = await Promise.all([
    loadActions(caller, [...new Set(nearKeys)], { details: false }),
    loadActions(caller, action.supersedesKey ? [action.supersedesKey] : []),
    customersWords(caller, action),
    earlierOnTarget(caller, action),
    staffNames(workspace, [...approvedBy, denier?.by]),
    settingsOf(workspace),
  ]);

  const now = currentTime();
  const named = (other: Action): boolean => permission.relatedKeys.includes(other.key);
  const isTwin = (other: Action): boolean => neighbours.some(({ key }) => key === other.key);
  const told = proposalIn(loaded.events)?.detail;
  const ruling = loaded.events.findLast(
    ({ envelope }) => envelope.event_type === "policy.decided" && envelope.source === "gate",
  )?.detail;
  const fields = fieldsIn(loaded);
  const waits = action.state === "awaiting_approval" || action.state === "approved";
  return {
    action: toActionReply(loaded, now),
    tool: toolName(action),
    ...(await amountSourceOf(caller, settings.catalogue, loaded)),
    whyAsked: ruling?.reason ?? (permission.needsPerson ? undefined : "It needs no person."),
    fields,
    changes: predecessor && changesBetween(fieldsIn(predecessor), fields),
    agent: [action.agent?.id, action.agent?.version].filter(Boolean).join(" ") || undefined,
    customer: shownId(loaded.row.customerId, loaded.row.customerKey) ?? undefined,
    customerAlias: action.customerKey && aliasOf(action.customerKey),
    onBehalfOf: told?.on_behalf_of,
    agentsWords: [told?.request, told?.interpretation, told?.input_summary].flatMap((text) =>
      text === undefined || words.includes(text) ? [] : text,
    ),
    customersWords: words,
    twins: near
      .filter((other) => isTwin(other.action))
      .map(({ row }) => ({ ...toBrief(row), references: row.refs ?? [] })),
    denied: near
      .filter((other) => named(other.action) && other.action.denial && !isTwin(other.action))
      .map(({ row }) => toBrief(row)),
    onTarget,
    holds: waits ? await holdsOn(workspace, settings, action) : { totals: [], pauses: [], lifts: [] },
    record: ruling?.record ?? [],
    groups: wantedGroups(permission),
    escalation: permission.escalation,
    unstaffed: await groupsWithNobody(workspace, action),
    lacking: await approversLacking(workspace, action),
    approvedBy: approvedBy.map((id) => names.get(id) ?? id),
    deniedBy: denier && (approverName(denier, { names }) ?? "a person"),
    ...whyNot(caller, action, now),
    hasApproved: hasApproved(permission, caller.id),
    canWithdraw: can(caller, "approvals:decide") && canWithdraw(action, caller.id),
    canReopen: can(caller, "actions:reopen") && action.state === "expired",
  };
}

/** An approver may see one masked field, or one long list, of a request that awaits their decision. It is logged first. */
export async function uncoverField(
  caller: PersonCaller,
  actionId: string,
  place: number[],
): Promise<{ name: string; value: Json }> {
  authorize(caller, "approvals:decide");
  const key = keysOf(caller.workspace).id(actionId);
  const [loaded] = await loadActions(caller, [key]);
  const proposal = loaded && proposalIn(loaded.events);
  const covered = loaded ? fieldsIn(loaded).filter((one) => one.covered) : [];
  const field = covered.flatMap((one) => [one, one.list]).find((one) => one?.place.join() === place.join());
  if (!proposal || !field) throw notFound("masked field");
  const originals = (await originalsOf(caller.workspace, [proposal])).get(proposal.envelope.seq);
  const whole = originals?.gone ? undefined : fieldAt(originals?.fields.input ?? null, place);
  if (!whole) throw new Refusal(409, "evidence_gone", "The original of this field is no longer kept.");

  await change(caller, async (book) => {
    await book.load([key]);
    const reason = whyNotApprove(book.action(key) as Action, approverOf(caller), book.now);
    if (reason) throw new Refusal(403, reason.code, `${reason.message} Its fields stay masked.`);
    const detail = { reason: `To decide on the field ${field.name}` };
    book.append(staffEvent(caller, "field.uncovered", { action_key: key }, detail));
  });
  return whole;
}
