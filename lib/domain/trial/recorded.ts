import type { Redacted } from "@/sdk/src/redact/index";
import type { Action } from "../action";
import { type Cause, type Detail, type Envelope, fieldsOf } from "../envelope";
import { shareOf } from "../limits/buckets";
import type { CallSeen } from "../rules";
import { endOf, type Telling } from "../telling";
import { isLive, threadOf } from "../twins";
import type { PastCall } from "./replay";
import type { TriedAction } from "./report";

/** An event's detail, with and without its originals. Undefined if it is gone. */
type Layers = Redacted<Detail> | undefined;

function payloadIn(layers: Layers, name: "input" | "output"): Redacted | undefined {
  const [whole, shown] = [layers?.whole[name], layers?.shown[name]];
  return whole === undefined || shown === undefined ? undefined : { whole, shown };
}

/** `answer` is null if it was not loaded. `isChange` is for the catalogue on trial to say. */
export function pastCallOf(
  action: Action,
  telling: Telling,
  ask: Layers,
  answer: Layers | null,
  isChange: boolean,
): PastCall {
  const { asked, answered } = telling;
  const { tool = "", operation, gated, position, agent, conversationKey, tenantKey } = action;
  // What only its result told was not known when it was proposed.
  const { target_key, customer_key, amount } = gated ? fieldsOf(asked) : {};
  const known = gated ? { targetKey: target_key, customerKey: customer_key, amount } : action;
  const told = (detail: Detail = {}): CallSeen => ({
    tool,
    operation,
    amount: known.amount,
    target: detail.target,
    customer_id: detail.customer_id,
    tenant_id: detail.tenant_id,
    conversation_id: detail.conversation_id,
    on_behalf_of: detail.on_behalf_of,
    metadata: detail.metadata,
  });
  const end = endOf(action, telling);
  const { seq, state, at } = end;
  return {
    tool,
    operation,
    gated,
    position,
    agent,
    seq: action.firstSeq,
    thread: threadOf(action),
    at: action.timed ? action.at : undefined,
    input: payloadIn(ask, "input"),
    told: { whole: told(ask?.whole), shown: told(ask?.shown) },
    isErased: ask === undefined,
    keys: { targetKey: known.targetKey, customerKey: known.customerKey, conversationKey, tenantKey },
    end: {
      seq,
      state,
      at,
      position: end.position,
      output: payloadIn(answer ?? undefined, "output"),
      gone: answer === undefined,
    },
    outputBytes: answered?.output_bytes,
    share: isChange ? shareOf((action.kind ?? "read") === "read" ? { ...action, kind: "change" } : action) : undefined,
  };
}

/** What a trial stands in for. It leaves out twins, scopes and pauses. */
const TRIED = new Set<Cause | undefined>(["rule", "rule_failed", "review_mode", "uncatalogued", "limit"]);

export function whatBecameOf(action: Action, envelopes: readonly Envelope[]): TriedAction["was"] {
  if (!action.permission.needsPerson && !action.denial) return isLive(action) ? "ran unasked" : "neither";
  const isHold = (event: Envelope): boolean =>
    event.event_type === "policy.decided" &&
    event.source !== "reported" &&
    event.decision !== "approved" &&
    TRIED.has(event.cause);
  return envelopes.some(isHold) ? "held" : "neither";
}
