import { LIMITS } from "@/sdk/src/contract";
import type { LogEvent } from "./envelope";

/** The share of an action's room that is kept, beyond the limit, for saying how it ended. */
const RESERVE = 0.1;

export const ACTION_FULL = {
  code: "action_full",
  message: "This action has reached the limit of 1,000 events, or 2 MB of envelopes. Go on under a new action_id.",
};

function tellsAnOutcome(event: LogEvent): boolean {
  if (event.event_type === "status.checked") return event.status === "found";
  if (event.event_type === "tool.attempt.finished") return event.source === "gate" || event.result === "succeeded";
  return ["effect.confirmed", "effect.reversed", "approval.denied"].includes(event.event_type);
}

/** People and providers can always add to an action, so that no agent can put one beyond their reach. */
export function hasRoom(size: { events: number; envelopeBytes: number }, event: LogEvent): boolean {
  if (event.source === "person" || event.source === "provider") return true;
  const fullness = Math.max(size.events / LIMITS.actionEvents, size.envelopeBytes / LIMITS.actionEnvelopeBytes);
  return fullness < 1 + (tellsAnOutcome(event) ? RESERVE : 0);
}
