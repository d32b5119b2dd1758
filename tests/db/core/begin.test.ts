import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { LARGE, later, refusal, SMALL, shop } from "./shop";

await openTestInstall();
const api = await startApi();

test("fifty racing begins give one grant", async () => {
  const { propose, agent } = await shop();
  const { action_id } = await propose(SMALL);
  const replies = await Promise.all(
    Array.from({ length: 50 }, () => api.post(agent.token, `/actions/${action_id}/attempts`, { input: SMALL })),
  );
  expect(replies.filter(({ status }) => status === 200)).toHaveLength(1);
  expect(replies.filter(({ body }) => body.error?.code === "attempt_in_progress")).toHaveLength(49);
});

test("repeating begin repeats the grant, and every attempt has the same key", async () => {
  const { propose, begin, agent } = await shop();
  const action = await propose(SMALL);
  const grant = await begin(action, SMALL, { attempt_id: "a" });
  expect(grant.metadata).toEqual({ trace_id: action.trace_id, action_id: action.action_id });
  expect(await begin(action, SMALL, { attempt_id: "a" })).toEqual(grant);
  await gate.finish(agent, action.action_id, "a", { result: "not_accepted" });
  expect(await refusal(begin(action, SMALL, { attempt_id: "a" }))).toBe("attempt_ended");
  expect((await begin(action, SMALL)).idempotency_key).toBe(grant.idempotency_key);
});

test("a changed payload supersedes the action, and goes back to a person though a rule would allow it", async () => {
  const { propose, decide, begin, get, findings } = await shop();
  const action = await decide(await propose(LARGE, { conversation_id: "c" }), "approved");
  const { code, extra } = await begin(action, SMALL).catch((error) => error);
  expect(code).toBe("payload_changed");
  expect(extra.successor).toMatchObject({
    state: "awaiting_approval",
    conversation_id: "c",
    consequence: "Refund $15.00 to payment pay_1",
  });
  expect((await get(action)).state).toBe("superseded");
  expect(await findings()).toEqual(["payload_mismatch"]);
});

test("only volatile and credential fields escape the hash", async () => {
  const { propose, begin } = await shop();
  const input = { ...SMALL, requested_at: "1", api_key: "sk_one", note: "a" };
  expect(await refusal(begin(await propose(input), { ...input, note: "b" }))).toBe("payload_changed");
  expect(await refusal(begin(await propose(input), { ...input, requested_at: "2", api_key: "sk_two" }))).toBe(
    "granted",
  );
});

test("a policy that became stricter applies", async () => {
  const { propose, begin, apply, get } = await shop();
  const [asked, denied] = [await propose(SMALL), await propose(SMALL)];
  await apply({ rules: [] });
  expect(await refusal(begin(asked, SMALL))).toBe("approval_pending");
  expect((await get(asked)).state).toBe("awaiting_approval");
  await apply({ rules: [], review_mode: "policy" });
  expect(await refusal(begin(denied, SMALL))).toBe("denied");
});

test("a twin that no approver saw goes to a person, who may then choose it knowingly", async () => {
  const { propose, begin, run, decide, findings } = await shop();
  const [one, other] = [await propose(SMALL), await propose(SMALL)];
  await run(one, SMALL, "succeeded", { external_reference: "rf_1" });
  expect(await refusal(begin(other, SMALL))).toBe("possible_duplicate");
  await decide(other, "approved");
  expect((await run(other, SMALL, "succeeded", { external_reference: "rf_2" })).state).toBe("completed");
  expect(await findings()).toEqual([]);
});

test("a twin of another tenant, or outside the window, is no twin", async () => {
  const { propose, run } = await shop();
  await run(await propose(SMALL), SMALL, "succeeded");
  expect((await propose(SMALL, { tenant_id: "other" })).state).toBe("approved");
  expect((await later(86_401, () => propose(SMALL))).state).toBe("approved");
});

test("the destination's backoff is kept", async () => {
  const { propose, run, begin } = await shop();
  const action = await propose(SMALL);
  expect(await run(action, SMALL, "rate_limited", { retry_after_ms: 20_000 })).toMatchObject({
    state: "failed",
    next: "wait",
  });
  expect(await begin(action, SMALL).catch((error) => error)).toMatchObject({
    code: "too_early",
    extra: { retry_after_ms: expect.any(Number) },
  });
  expect(await refusal(later(21, () => begin(action, SMALL)))).toBe("granted");
});
