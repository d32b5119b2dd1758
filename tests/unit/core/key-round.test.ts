import { expect, test } from "vitest";
import { foldAction } from "@/lib/domain/fold";

function roundAfter(reopening) {
  const events = [
    { event_type: "action.proposed", tool: "refund", kind: "refund" },
    { event_type: "tool.attempt.started", attempt_key: "att_1" },
    { event_type: "tool.attempt.finished", attempt_key: "att_1", result: "rejected" },
    { event_type: "action.reopened", ...reopening },
  ];
  const at = (seq) => new Date(Date.UTC(2026, 0, 1, 0, 0, seq)).toISOString();
  const sealed = events.map((event, seq) => ({
    ...event,
    seq,
    source: "gate",
    action_key: "act_1",
    occurred_at: at(seq),
    recorded_at: at(seq),
  }));
  const { keyRound, stopped } = foldAction(sealed);
  return { keyRound, stopped };
}

test("an action that release 0.2.0 reopened keeps the key that its later attempts were sent with", () => {
  expect(roundAfter({})).toEqual({ keyRound: undefined, stopped: false });
  expect(roundAfter({ new_key: true })).toEqual({ keyRound: 1, stopped: false });
});
