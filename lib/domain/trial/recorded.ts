import type { Redacted } from "@/sdk/src/redact/index";
import type { Action } from "../action";
import { type Detail, type Envelope, fieldsOf, isGateProposal, timeOf } from "../envelope";
import { shareOf } from "../limits/buckets";
import { inOrder } from "../order";
import type { CallSeen } from "../rules";
import { isLive, threadOf } from "../twins";
import type { PastCall } from "./replay";
import type { TriedAction } from "./report";

/** The events of an action that hold what was asked, and how it ended. */
export interface Telling {
  asked: Envelope;
  answered?: Envelope<"tool.attempt.finished">;
}

export function tellingOf(envelopes: readonly Envelope[]): Telling {
  const events = inOrder(envelopes);
  const ends = events.filter((event) => event.event_type === "tool.attempt.finished");
  const asked = events.find(isGateProposal) ?? events.find((event) => fieldsOf(event).input_bytes !== undefined);
  return {
    asked: asked ?? (events[0] as Envelope),
    answered: ends.findLast(({ result }) => result === "succeeded") ?? ends.at(-1),
  };
}

/** An event's detail, with and without its originals. Undefined if it is gone. */
type Layers = Redacted<Detail> | undefined;

function payloadIn(layers: Layers, name: "input" | "output"): Redacted | undefined {
  const [whole, shown] = [layers?.whole[name], layers?.shown[name]];
  return whole === undefined || shown === undefined ? undefined : { whole, shown };
}

function stateOf(action: Action): PastCall["end"]["state"] {
  if (action.attempts.some(({ result }) => result === "succeeded")) return "succeeded";
  if (action.state === "started") return "running";
  return isLive(action) || action.state === "reversed" ? "maybe" : "nothing";
}

/** `answer` is null if it was not loaded. */
export function pastCallOf(action: Action, { asked, answered }: Telling, ask: Layers, answer: Layers | null): PastCall {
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
  const end = answered ?? asked;
  return {
    tool,
    operation,
    gated,
    position,
    agent,
    thread: threadOf(action),
    at: action.timed ? action.at : undefined,
    input: payloadIn(ask, "input"),
    told: { whole: told(ask?.whole), shown: told(ask?.shown) },
    isErased: ask === undefined,
    keys: { targetKey: known.targetKey, customerKey: known.customerKey, conversationKey, tenantKey },
    end: {
      seq: end.seq,
      state: stateOf(action),
      at: action.timed ? timeOf(end) : undefined,
      position: end.position,
      output: payloadIn(answer ?? undefined, "output"),
      gone: answer === undefined,
    },
    outputBytes: answered?.output_bytes,
    // Whether it is a change is for the catalogue on trial to say.
    share: shareOf(action.kind === undefined || action.kind === "read" ? { ...action, kind: "change" } : action),
  };
}

const NOT_TRIED = new Set(["twin", "similar_to_denied", "predecessor", "out_of_scope", "paused"]);

export function whatBecameOf(action: Action): TriedAction["was"] {
  const { needsPerson, cause = "" } = action.permission;
  if (needsPerson || action.denial) return NOT_TRIED.has(cause) ? "neither" : "held";
  return isLive(action) ? "ran unasked" : "neither";
}
