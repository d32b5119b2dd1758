import type { Action } from "./action";
import { type Envelope, fieldsOf, isGateProposal, timeOf } from "./envelope";
import type { EarlierCall } from "./facts";
import { inOrder } from "./order";
import { isLive } from "./twins";

/** The events of an action that hold what was asked, and how it ended. */
export interface Telling {
  asked: Envelope;
  answered?: Envelope<"tool.attempt.finished">;
}

export function tellingOf(envelopes: readonly Envelope[]): Telling {
  const events = inOrder(envelopes);
  const ends = events.filter((event) => event.event_type === "tool.attempt.finished");
  const successes = ends.filter(({ result }) => result === "succeeded");
  const asked = events.find(isGateProposal) ?? events.find((event) => fieldsOf(event).input_bytes !== undefined);
  return {
    asked: asked ?? (events[0] as Envelope),
    // Telemetry may repeat a gated call, but its executor's own word comes first.
    answered: successes.findLast(({ source }) => source === "gate") ?? successes.at(-1) ?? ends.at(-1),
  };
}

function stateOf(action: Action): EarlierCall["state"] {
  if (action.attempts.some(({ result }) => result === "succeeded")) return "succeeded";
  if (action.state === "started") return "running";
  return isLive(action) || action.state === "reversed" ? "maybe" : "nothing";
}

/** How and when an action ended, as far as facts go. */
export function endOf(
  action: Action,
  { asked, answered }: Telling,
): Pick<EarlierCall, "seq" | "state" | "at" | "position"> {
  const end = answered ?? asked;
  return { seq: end.seq, state: stateOf(action), at: action.timed ? timeOf(end) : undefined, position: end.position };
}
