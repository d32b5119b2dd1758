import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { LARGE, later, refusal, shop } from "./shop";

await openTestInstall();
const api = await startApi();

test("a decision names the hash on screen, reaches only its own action, and is never the requester's", async () => {
  const { propose, decide, get, approver, agent } = await shop();
  const [one, other] = await Promise.all([propose(LARGE), propose(LARGE)]);
  expect(await refusal(decide({ ...one, input_hash: other.input_hash }, "approved"))).toBe("payload_changed");
  expect(await refusal(decide(one, "approved", {}, agent))).toBe("forbidden");
  expect((await decide(one, "approved")).state).toBe("approved");
  expect((await get(other)).state).toBe("awaiting_approval");
  expect(await refusal(decide(await propose(LARGE, { on_behalf_of: approver.email.toUpperCase() }), "approved"))).toBe(
    "own_request",
  );
});

test("two approvers means two people, and one denial wins", async () => {
  const { propose, decide, person, begin } = await shop({ approval: { approvers: 2 } });
  const [second, action, doomed] = [await person("approver"), await propose(LARGE), await propose(LARGE)];
  await decide(action, "approved");
  expect(await decide(action, "approved")).toMatchObject({
    state: "awaiting_approval",
    approvals: { given: 1, needed: 2 },
  });
  expect(await refusal(begin(action, LARGE))).toBe("approval_pending");
  expect((await decide(action, "approved", {}, second)).state).toBe("approved");
  await decide(doomed, "approved");
  expect((await decide(doomed, "denied", {}, second)).state).toBe("denied");
});

test("an approval can be withdrawn until begin", async () => {
  const { propose, decide, begin, approver } = await shop();
  const action = await decide(await propose(LARGE), "approved");
  expect((await gate.withdraw(approver, action.action_id)).state).toBe("awaiting_approval");
  expect(await refusal(begin(action, LARGE))).toBe("approval_pending");
  await decide(action, "approved");
  await begin(action, LARGE);
  expect(await refusal(gate.withdraw(approver, action.action_id))).toBe("cannot_withdraw");
});

test("deadlines are judged at the moment of use, and reopening asks afresh", async () => {
  const { propose, decide, begin, agent, findings } = await shop();
  const [unanswered, unused] = [await propose(LARGE), await decide(await propose(LARGE), "approved")];
  expect(await refusal(later(3601, () => decide(unanswered, "approved")))).toBe("approval_expired");
  expect(await refusal(later(3601, () => begin(unused, LARGE)))).toBe("approval_expired");
  expect(await findings()).toEqual(["approved_not_run"]);
  expect((await later(3602, () => gate.reopen(agent, unused.action_id))).state).toBe("awaiting_approval");
});

test("an edit is a successor that meets the policy again, and the original refuses", async () => {
  const { propose, decide, begin } = await shop();
  const original = await propose({ ...LARGE, note: "Call mia@example.com" });
  const successor = await decide(original, "approved", { edits: { "input.amount": 2400 } });
  expect(successor).toMatchObject({
    state: "approved",
    supersedes: original.action_id,
    trace_id: original.trace_id,
    edits: { "input.amount": 2400 },
  });
  const refused = await begin(original, LARGE).catch((error) => error);
  expect(refused).toMatchObject({ code: "superseded", extra: { successor: { action_id: successor.action_id } } });
  expect(await refusal(begin(successor, { ...LARGE, amount: 2400, note: "Call mia@example.com" }))).toBe("granted");

  const tooMuch = await decide(await propose(LARGE), "approved", { edits: { "input.amount": 200_000 } });
  expect(tooMuch.state).toBe("denied");
});

test("a waiting client learns of the decision", async () => {
  const { propose, decide, agent } = await shop();
  const action = await propose(LARGE);
  const waiting = api.get(agent.token, `/actions/${action.action_id}?wait=50`);
  expect((await api.get(agent.token, `/actions/${action.action_id}?wait=0.1`)).body.state).toBe("awaiting_approval");
  await decide(action, "denied", { reason: "Outside the window" });
  expect((await waiting).body).toMatchObject({ state: "denied", next: "stop", reason: "Outside the window" });
});
