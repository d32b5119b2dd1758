import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { openTestInstall } from "../../support/install";
import { LARGE, later, refusal, SMALL, shop } from "./shop";

await openTestInstall();

test("the double refund cannot happen: the check comes first, and finds the refund", async () => {
  const { propose, run, begin, check, agent } = await shop();
  const action = await propose(SMALL);
  expect(await run(action, SMALL, "timeout_unknown")).toMatchObject({ state: "unknown", next: "check_status" });
  expect(await refusal(begin(action, SMALL))).toBe("check_status_first");
  expect(await refusal(gate.receipt(agent, action.action_id))).toBe("no_confirmed_effect");
  expect(await check(action, "found", { external_reference: "rf_8421" })).toMatchObject({
    state: "reconciled",
    next: "done",
  });
  expect(await begin(action, SMALL).catch((error) => error)).toMatchObject({
    code: "already_completed",
    extra: { action: { effects: [{ external_reference: "rf_8421", amount: { minor: 1500, currency: "USD" } }] } },
  });
  expect(await gate.receipt(agent, action.action_id)).toMatchObject({
    external_reference: "rf_8421",
    text: expect.stringContaining("rf_8421"),
  });
});

test("a lease that runs out is unknown, and a late finish is accepted", async () => {
  const { propose, begin, agent } = await shop();
  const action = await propose(SMALL);
  const { attempt_id } = await begin(action, SMALL);
  expect(await refusal(later(31, () => begin(action, SMALL)))).toBe("check_status_first");
  expect((await later(32, () => gate.finish(agent, action.action_id, attempt_id, { result: "succeeded" }))).state).toBe(
    "completed",
  );
});

test("not_found frees a retry only once the request has settled, or while the key holds", async () => {
  const { propose, run, check, apply, begin } = await shop({ idempotent_for_s: 0 });
  const action = await propose(SMALL);
  await run(action, SMALL, "timeout_unknown");
  expect(await check(action, "not_found")).toMatchObject({ state: "unknown", retry_after_ms: expect.any(Number) });
  await apply({ idempotent_for_s: 115 });
  expect(await check(action, "not_found")).toMatchObject({ state: "failed", next: "retry" });
  expect((await propose(SMALL)).state).toBe("awaiting_approval");
  expect(await refusal(later(55, () => begin(action, SMALL)))).toBe("check_status_first");
  await later(61, () => check(action, "not_found"));
  expect(await refusal(later(62, () => begin(action, SMALL)))).toBe("granted");
});

test("an unavailable status needs a person", async () => {
  const { propose, run, check, begin, approver, agent } = await shop();
  const action = await propose(SMALL);
  await run(action, SMALL, "timeout_unknown");
  expect((await check(action, "unavailable")).next).toBe("review");
  expect(await refusal(begin(action, SMALL))).toBe("review_required");
  const resolution = { resolution: "did_not_happen", reason: "Not in the provider's dashboard" };
  expect(await refusal(gate.resolve(agent, action.action_id, resolution))).toBe("forbidden");
  expect((await gate.resolve(approver, action.action_id, resolution)).next).toBe("retry");
});

test("a business refusal under HTTP 200 stops the action until it is reopened", async () => {
  const { propose, run, begin, agent } = await shop({ error_when: "output.status == 'declined'" });
  const action = await propose(SMALL);
  const stopped = await run(action, SMALL, "succeeded", {
    output: { id: "rf_1", status: "declined" },
    fix: "Close the dispute",
  });
  expect(stopped).toMatchObject({ state: "failed", next: "stop", fix: "Close the dispute", effects: [] });
  expect(await refusal(begin(action, SMALL))).toBe("stopped");
  await gate.reopen(agent, action.action_id);
  expect(await refusal(begin(action, SMALL))).toBe("granted");
});

test("an unknown read is simply retried", async () => {
  const { propose, run } = await shop();
  const read = await propose({ order_id: "1" }, { tool: "orders", operation: "get" });
  expect((await run(read, { order_id: "1" }, "timeout_unknown")).next).toBe("retry");
  expect(await run(read, { order_id: "1" }, "succeeded")).toMatchObject({ state: "completed", effects: [] });
});

test("reports free nothing, but can deny and add effects; telemetry joins its attempt", async () => {
  const { propose, begin, get, agent } = await shop();
  const report = ({ action_id }, ...events) =>
    recordEvents(
      agent,
      events.map((event) => ({ action_id, ...event })),
    );
  const waiting = await propose(LARGE);
  await report(waiting, { event_type: "approval.granted" }, { event_type: "policy.decided", decision: "approved" });
  expect(await refusal(begin(waiting, LARGE))).toBe("approval_pending");
  await report(waiting, { event_type: "approval.denied", occurred_at: "2020-01-01T00:00:00Z" });
  expect(await refusal(begin(waiting, LARGE))).toBe("denied");

  const action = await propose(SMALL);
  const { attempt_id } = await begin(action, SMALL);
  await report(action, {
    event_type: "tool.attempt.finished",
    attempt_id,
    result: "not_accepted",
    occurred_at: "2020-01-01T00:00:00Z",
  });
  expect(await refusal(begin(action, SMALL))).toBe("attempt_in_progress");
  await gate.finish(agent, action.action_id, attempt_id, { result: "timeout_unknown" });
  await report(
    action,
    { event_type: "status.checked", status: "not_found" },
    { event_type: "action.resolved", resolution: "did_not_happen" },
  );
  expect(await refusal(begin(action, SMALL))).toBe("check_status_first");
  await report(action, {
    event_type: "tool.attempt.finished",
    attempt_id,
    result: "succeeded",
    external_reference: "rf_1",
  });
  expect(await get(action)).toMatchObject({ state: "completed", attempts: [{ attempt_id }] });
  await report(action, { event_type: "effect.reversed", external_reference: "rf_1" });
  expect(await refusal(begin(action, SMALL))).toBe("stopped");
  expect((await propose(SMALL)).state).toBe("awaiting_approval");
});
