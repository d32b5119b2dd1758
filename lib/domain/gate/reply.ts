import type { ActionReply } from "@/sdk/src/contract";
import { type Action, standingEffects } from "../action";
import { stillNeeded } from "../approvers";
import { type AnyFields, type Detail, fieldsOf, type Key, type LoggedEvent, msBetween, type Time } from "../envelope";
import { shownId } from "../shown-id";
import { backoffUntil, nextStep } from "./next";
import { outcomeReply } from "./outcome";
import { outcomeVersion } from "./resolve";

export interface Described {
  action: Action;
  events: readonly LoggedEvent[];
  /** What the read tables know, for an action whose own events do not say. */
  row?: { actionId: string | null; consequence: string | null };
  traceId?: string | null;
  conversationId?: string | null;
}

const idOr = (id: string | null | undefined, key: Key | undefined): string | null =>
  key === undefined ? null : shownId(id, key);

/** An action as the API gives it. Text comes from the details that were loaded; without them it is null. */
export function toActionReply({ action, events, row, traceId, conversationId }: Described, now: Time): ActionReply {
  function latest<Field extends keyof Detail>(field: Field, test: (envelope: AnyFields) => boolean): Detail[Field] {
    return events.findLast(({ envelope, detail }) => detail?.[field] !== undefined && test(envelope))?.detail?.[field];
  }
  const own = ({ source }: AnyFields): boolean => !action.gated || source !== "reported";
  const proposal = events.find(({ envelope }) => envelope.event_type === "action.proposed" && own(envelope))?.detail;
  const { permission, lastCheck, state } = action;
  const given = permission.approvals.length;
  const next = nextStep(action, now);
  const lease = state === "started" ? action.attempts.at(-1)?.leaseUntil : undefined;
  const worthTrying =
    next === "check_status" ? lastCheck?.settlesAt : next === "wait" && (lease ?? backoffUntil(action));
  const decided = ({ event_type }: AnyFields): boolean =>
    event_type === "policy.decided" || event_type === "approval.denied";
  const tookEffect = ({ result, status }: AnyFields): boolean => result === "succeeded" || status === "found";
  const attemptIds = new Map(
    events.flatMap(({ envelope, detail }) =>
      detail?.attempt_id ? [[fieldsOf(envelope).attempt_key, detail.attempt_id]] : [],
    ),
  );

  const facts = {
    action_id: shownId(row?.actionId ?? latest("action_id", () => true), action.key),
    trace_id: idOr(traceId ?? latest("trace_id", ({ trace_key }) => trace_key === action.traceKey), action.traceKey),
    conversation_id: idOr(
      conversationId ??
        latest("conversation_id", ({ conversation_key }) => conversation_key === action.conversationKey),
      action.conversationKey,
    ),
    tool: action.tool ?? null,
    operation: action.operation ?? null,
    kind: action.kind ?? null,
    state,
    next,
    gated: action.gated,
    consequence: proposal?.consequence ?? row?.consequence ?? null,
    input_hash: action.inputHash ?? null,
    idempotency_key: latest("idempotency_key", own) ?? null,
    amount: action.amount ?? null,
    attempts: action.attempts.map(({ key, source, startedAt, finishedAt, result, reference }) => ({
      attempt_id: shownId(attemptIds.get(key), key),
      source,
      started_at: (action.timed && startedAt) || null,
      finished_at: (action.timed && finishedAt) || null,
      result: result ?? null,
      external_reference: reference ?? null,
    })),
    effects: standingEffects(action).map(({ reference, amount }) => ({
      external_reference: reference ?? null,
      amount: amount ?? null,
    })),
    policy_rule: permission.rule ?? null,
    reason: ((state === "denied" || state === "awaiting_approval") && latest("reason", decided)) || null,
    expires_at: permission.expiresAt ?? null,
    approvals: {
      given,
      needed: permission.needsPerson ? Math.max(permission.needed, given + stillNeeded(permission)) : 0,
    },
    fix: (action.stopped && latest("fix", ({ result }) => result === "rejected")) || null,
    retry_after_ms: worthTrying && worthTrying > now ? msBetween(now, worthTrying) : null,
    output:
      latest("output", (envelope) => tookEffect(envelope) && own(envelope)) ?? latest("output", tookEffect) ?? null,
    supersedes: idOr(proposal?.supersedes, action.supersedesKey),
    successor_id: idOr(latest("successor_id", own), action.successorKey),
    edits: proposal?.edits ?? null,
    compensates: idOr(latest("compensates", own), action.compensatesKey),
    outcome_version: outcomeVersion(action),
  };
  const lastKey = action.attempts.at(-1)?.key;
  const error = lastKey && latest("error", (envelope) => envelope.attempt_key === lastKey && own(envelope));
  return Object.assign(facts, { outcome: outcomeReply(facts, typeof error === "string" ? error : undefined) });
}
