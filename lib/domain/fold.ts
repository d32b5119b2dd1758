import { hash } from "node:crypto";
import type { Agent, State } from "@/sdk/src/contract";
import { type Action, isRead, isRunning, isUnsettled } from "./action";
import {
  type ActionEnvelope,
  addMs,
  type Envelope,
  isActionEvent,
  isGateProposal,
  type Key,
  type Time,
  timeOf,
} from "./envelope";
import { AttemptIndex, evolveOutcome, settleEffects } from "./fold-outcome";
import { evolvePermission, type HashCheck, trackHashes } from "./fold-permission";
import { inOrder, placeOf } from "./order";
import { DAY_S } from "./policy";

/** What a trace tells those of its actions that do not say it themselves. */
export interface TraceContext {
  conversationKey?: Key;
  agent?: Agent;
}

/** A report dated in the future would come after every check that the gate makes, and so could never be settled. */
const noLaterThanRecorded = (event: ActionEnvelope): ActionEnvelope =>
  timeOf(event) > event.recorded_at ? { ...event, occurred_at: event.recorded_at } : event;

/** If the clock was fast and has been set right, what the gate did before must still come before what it did after. */
function withClockSetRight(events: ActionEnvelope[]): ActionEnvelope[] {
  let next: Time | undefined;
  return events
    .sort((a, b) => b.seq - a.seq)
    .map((event) => {
      if (event.source !== "gate" && event.source !== "person") return event;
      if (next !== undefined && timeOf(event) > next) return { ...event, occurred_at: next };
      next = event.recorded_at;
      return event;
    });
}

/** It names every field, so that all actions have one shape, which V8 makes and reads much faster than many. */
function blank(first: ActionEnvelope, gated: boolean): Action & Record<keyof Action, unknown> {
  return {
    key: first.action_key,
    firstSeq: first.seq,
    lastSeq: first.seq,
    gated,
    at: timeOf(first),
    timed: false,
    place: "",
    likenesses: [],
    onBehalfKeys: [],
    duplicateWindowS: DAY_S,
    permission: {
      status: "undecided",
      needsPerson: false,
      groups: [],
      needed: 1,
      approvals: [],
      heldBy: [],
      relatedKeys: [],
    },
    shownTwinKeys: [],
    hashMismatch: false,
    approvalUnused: false,
    stopped: false,
    reversalUnverified: false,
    attempts: [],
    effects: [],
    receipts: [],
    refusals: 0,
    state: "proposed",
    position: undefined,
    traceKey: undefined,
    conversationKey: undefined,
    tenantKey: undefined,
    customerKey: undefined,
    agent: undefined,
    scopes: undefined,
    tool: undefined,
    operation: undefined,
    kind: undefined,
    reviewMode: undefined,
    verdict: undefined,
    alertRule: undefined,
    judgement: undefined,
    targetKey: undefined,
    amount: undefined,
    callKey: undefined,
    inputHash: undefined,
    unhashed: undefined,
    wholeCallKey: undefined,
    supersedesKey: undefined,
    successorKey: undefined,
    compensatesKey: undefined,
    decidedAt: undefined,
    waitedMs: undefined,
    denial: undefined,
    keyRound: undefined,
    resolved: undefined,
    lastCheck: undefined,
  };
}

/** What one event says of its action need not be repeated, so the first to say a thing stands. */
function describe(action: Action, event: ActionEnvelope): void {
  action.firstSeq = Math.min(action.firstSeq, event.seq);
  action.lastSeq = Math.max(action.lastSeq, event.seq);
  if (!action.timed && event.occurred_at && (event.source === "reported" || isGateProposal(event))) {
    action.timed = true;
    const took = event.event_type === "tool.attempt.finished" && event.duration_ms;
    action.at = took ? addMs(event.occurred_at, -took) : event.occurred_at;
  }
  action.position ??= event.position;
  action.traceKey ??= event.trace_key;
  action.conversationKey ??= event.conversation_key;
  action.customerKey ??= event.customer_key;
  action.targetKey ??= event.target_key;
  action.amount ??= event.amount;
  if (event.event_type === "action.classified" && event.said_amount) action.amount = event.amount;
  action.agent ??= event.agent;
  action.alertRule ??= event.alert_rule;
  // Reports may add to a gated action's history, but not change what the gate judged.
  if (action.gated && event.source === "reported") return;
  action.tenantKey ??= event.tenant_key;
  if (event.on_behalf_key && action.onBehalfKeys.length === 0) {
    action.onBehalfKeys = [event.on_behalf_key, ...(event.on_behalf_names ?? [])];
  }
  action.scopes ??= event.scopes;
  action.tool ??= event.tool;
  action.operation ??= event.operation;
  action.verdict ??= event.verdict;
  action.callKey ??= event.call_key;
  action.wholeCallKey ??= event.whole_call_key ?? event.call_key;
  action.inputHash ??= event.input_hash;
  if (event.event_type === "action.proposed") action.unhashed ??= event.unhashed;
  action.supersedesKey ??= event.supersedes_key;
  action.compensatesKey ??= event.compensates_key;
  if (action.kind === undefined && event.kind !== undefined) {
    // The catalogue says which fields the call's digest leaves out.
    action.callKey = event.call_key ?? action.callKey;
    action.kind = event.kind;
    action.reviewMode = event.review_mode;
    action.duplicateWindowS = event.duplicate_window_s ?? DAY_S;
  }
}

function likenessesOf(action: Action, proposal: ActionEnvelope | undefined): Key[] {
  if (isRead(action) || (action.kind === undefined && !action.gated)) return [];
  // An amount learned from the output would hide a gated action from the next proposal, which has no output yet.
  const asProposed = proposal?.kind !== undefined;
  const target = asProposed ? proposal.target_key : action.targetKey;
  const amount = asProposed ? proposal.amount : action.amount;
  const deed = target && amount && `${target} ${amount.minor} ${amount.currency} ${action.kind}`;
  const ofDeed = deed ? (hash("sha256", deed, "base64url").slice(0, 16) as Key) : undefined;
  const ofWholeCall = action.wholeCallKey === action.callKey ? undefined : action.wholeCallKey;
  return [ofDeed, action.callKey, ofWholeCall].filter((likeness) => likeness !== undefined);
}

function stateOf(action: Action): State {
  const { attempts, effects, permission } = action;
  const standing = effects.find((effect) => effect.standing);
  if (standing) return standing.learnedLater && attempts.some((one) => one.wasUnknown) ? "reconciled" : "completed";
  if (effects.length === 0 && attempts.some((one) => one.result === "succeeded")) return "completed";
  if (attempts.some(isRunning)) return "started";
  // An unknown read did no harm, so only its last attempt counts, and only while it may be tried again.
  const mayRetry = !action.gated || permission.status === "approved";
  const unsettled = (isRead(action) ? attempts.slice(mayRetry ? -1 : attempts.length) : attempts).filter(isUnsettled);
  if (unsettled.some((one) => one.result === "pending")) return "pending";
  if (unsettled.length > 0) return "unknown";
  if (effects.length > 0) return "reversed";
  if (permission.status === "invalidated") return "superseded";
  if (permission.status === "denied" || permission.status === "expired") return permission.status;
  if (permission.status === "awaiting") return "awaiting_approval";
  const reopened = action.gated && (permission.since ?? "") > (attempts.at(-1)?.finishedAt ?? "");
  if (attempts.length > 0 && !reopened) return "failed";
  return permission.status === "approved" ? "approved" : "proposed";
}

/** The places of the events that finance has taken back, which count as if they had never been recorded. */
export const retractedIn = (envelopes: readonly Envelope[]): number[] =>
  envelopes.flatMap((event) => (event.event_type === "effect.retracted" ? event.retracts : []));

/** An action from its envelopes, in whatever order they are given. There must be at least one. */
export function foldAction(envelopes: readonly Envelope[], trace?: TraceContext): Action {
  const retracted = retractedIn(envelopes);
  const steps: ActionEnvelope[] = envelopes.filter(isActionEvent).filter(({ seq }) => !retracted.includes(seq));
  const proposal = steps.find(isGateProposal);
  const events = inOrder(proposal ? withClockSetRight(steps.map(noLaterThanRecorded)) : steps);
  const first = events.find(isGateProposal) ?? events[0];
  if (!first) throw new Error("An action needs at least one event.");

  const action = blank(first, proposal !== undefined);
  if (proposal) describe(action, first);
  for (const event of events) describe(action, event);
  action.conversationKey ??= trace?.conversationKey;
  if (trace?.agent) action.agent = mergeAgent(action.agent, trace.agent);

  const hashes: HashCheck = {};
  const attempts = new AttemptIndex();
  for (const event of events) {
    evolvePermission(action, event);
    trackHashes(action, event, hashes);
    evolveOutcome(action, event, attempts);
  }
  settleEffects(action);
  action.likenesses = likenessesOf(action, proposal);
  action.place = placeOf(action);
  action.state = stateOf(action);
  return action;
}

/** A version belongs to its agent, so it is inherited only along with the name. */
function mergeAgent(own: Agent | undefined, inherited: Agent): Agent {
  const isOther = own?.id !== undefined && own.id !== inherited.id;
  return {
    id: isOther ? own.id : inherited.id,
    version: own?.version ?? (isOther ? undefined : inherited.version),
    model: own?.model ?? inherited.model,
    prompt_version: own?.prompt_version,
  };
}
