import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import * as gate from "@/lib/server/gate";
import { recordEvents } from "@/lib/server/record/record";
import { applyCatalogue, pauseTool } from "@/lib/server/tools";
import { atTime } from "@/lib/server/write/clock";
import { caseJson } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

const SMALL = { payment_id: "pay_1", amount: 1500, currency: "USD" };
const LARGE = { payment_id: "pay_1", amount: 4800, currency: "USD" };

const later = (seconds, work) => atTime(Date.now() + seconds * 1000, work);
const refusal = (promise) =>
  promise.then(
    () => "granted",
    (error) => error.code ?? error,
  );

async function shop(changes = {}) {
  const team = await newWorkspace();
  const [refund, ...rest] = caseJson("tools.json").tools;
  const apply = (more) => applyCatalogue(team.operator, { tools: [{ ...refund, ...changes, ...more }, ...rest] });
  await apply({});
  const agent = await team.key(undefined, ["refunds:write"]);
  const approver = await team.person("approver");
  const propose = (input, fields = {}) =>
    gate.propose(agent, { tool: "payments", operation: "create_refund", input, ...fields });
  const begin = ({ action_id }, input, fields = {}) => gate.begin(agent, action_id, { input, ...fields });
  return {
    ...team,
    apply,
    agent,
    approver,
    propose,
    begin,
    get: ({ action_id }) => gate.getAction(agent, action_id),
    check: ({ action_id }, status, fields = {}) => gate.check(agent, action_id, { status, ...fields }),
    decide: ({ action_id, input_hash }, decision, fields = {}, by = approver) =>
      gate.decide(by, action_id, { decision, input_hash, reason: "Checked", ...fields }),
    async run(action, input, result, fields = {}) {
      const { attempt_id } = await begin(action, input);
      return gate.finish(agent, action.action_id, attempt_id, { result, ...fields });
    },
    findings: async () =>
      (await sql()`select kind from findings where workspace_id = ${team.workspace.id} and holds order by kind`).map(
        ({ kind }) => kind,
      ),
  };
}

describe("propose", () => {
  test("the first matching rule wins, and then the review mode", async () => {
    const { propose } = await shop();
    expect(await propose(SMALL)).toMatchObject({ state: "approved", next: "begin", policy_rule: "small-refunds" });
    expect(await propose({ ...LARGE, amount: 100_001 })).toMatchObject({
      state: "denied",
      policy_rule: "never-over-1000",
    });
    expect(await propose(LARGE)).toMatchObject({
      state: "awaiting_approval",
      consequence: "Refund $48.00 to payment pay_1",
    });
  });

  test("a rule that cannot be evaluated, and an unknown tool, ask a person", async () => {
    const { propose } = await shop();
    expect(await propose({ ...SMALL, amount: "15" })).toMatchObject({
      state: "awaiting_approval",
      policy_rule: "never-over-1000",
    });
    expect(await propose({}, { tool: "mystery" })).toMatchObject({
      state: "awaiting_approval",
      consequence: "Run mystery.create_refund",
    });
  });

  test("a request or a handoff narrows scopes, and never widens them", async () => {
    const { propose, key, agent } = await shop();
    const call = { tool: "payments", operation: "create_refund", input: SMALL };
    expect(await gate.propose(await key(), { ...call, scopes: ["refunds:write"] })).toMatchObject({ state: "denied" });
    expect(await propose(SMALL, { scopes: [] })).toMatchObject({ state: "denied" });
    await recordEvents(agent, [
      { event_type: "handoff.recorded", trace_id: "t", to_agent: { id: "helper" }, scopes: ["orders:read"] },
    ]);
    expect(await propose(SMALL, { trace_id: "t", agent: { id: "helper" }, scopes: ["refunds:write"] })).toMatchObject({
      state: "denied",
    });
  });

  test("a caller without the scope cannot join an action that another was allowed", async () => {
    const { propose, get } = await shop();
    const allowed = await propose(SMALL, { trace_id: "t" });
    expect(await propose(SMALL, { trace_id: "t", scopes: [] })).toMatchObject({ state: "denied" });
    expect(await refusal(propose(SMALL, { action_id: allowed.action_id, scopes: [] }))).toBe("denied");
    expect((await get(allowed)).state).toBe("approved");
    expect((await propose(SMALL, { trace_id: "t" })).action_id).toBe(allowed.action_id);
  });

  test("the same call is the same action while open or within its trace, and a read is always new", async () => {
    const { propose, run } = await shop();
    const first = await propose(SMALL, { conversation_id: "c", trace_id: "t1" });
    const again = (trace_id) => propose({ ...SMALL, requested_at: "later" }, { conversation_id: "c", trace_id });
    expect((await again("t2")).action_id).toBe(first.action_id);
    await run(first, SMALL, "succeeded", { output: { id: "rf_1" } });
    expect(await again("t1")).toMatchObject({ action_id: first.action_id, state: "completed", output: { id: "rf_1" } });
    expect(await again("t3")).toMatchObject({
      state: "awaiting_approval",
      reason: expect.stringContaining("just like it"),
    });

    const read = () => propose({ order_id: "1" }, { tool: "orders", operation: "get", trace_id: "t1" });
    expect((await read()).action_id).not.toBe((await read()).action_id);
  });

  test("what was just denied goes to a person when it is tried through another tool", async () => {
    const { propose, decide, findings } = await shop();
    await decide(await propose(LARGE, { conversation_id: "c" }), "denied");
    const credit = (conversation_id) =>
      propose(
        { account: conversation_id, amount: 4800, currency: "USD" },
        { tool: "wallet", operation: "issue_credit", conversation_id },
      );
    expect((await credit("other")).state).toBe("approved");
    expect((await credit("c")).state).toBe("awaiting_approval");
    expect(await findings()).toEqual(["denial_bypassed"]);
  });

  test("a paused tool is denied, at propose and at begin", async () => {
    const { propose, begin, operator } = await shop();
    const before = await propose(SMALL);
    await pauseTool(operator, { tool: "payments" }, { paused: true });
    expect(await propose(SMALL)).toMatchObject({ state: "denied", reason: "This tool is paused." });
    expect(await refusal(begin(before, SMALL))).toBe("denied");
    await pauseTool(operator, { tool: "payments" }, { paused: false });
    expect((await propose(SMALL)).state).toBe("approved");
  });
});

describe("decide", () => {
  test("a decision names the hash on screen, reaches only its own action, and is never the requester's", async () => {
    const { propose, decide, get, approver, agent } = await shop();
    const [one, other] = await Promise.all([propose(LARGE), propose(LARGE)]);
    expect(await refusal(decide({ ...one, input_hash: other.input_hash }, "approved"))).toBe("payload_changed");
    expect(await refusal(decide(one, "approved", {}, agent))).toBe("forbidden");
    expect((await decide(one, "approved")).state).toBe("approved");
    expect((await get(other)).state).toBe("awaiting_approval");
    expect(
      await refusal(decide(await propose(LARGE, { on_behalf_of: approver.email.toUpperCase() }), "approved")),
    ).toBe("own_request");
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
});

describe("begin", () => {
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
});

describe("finish and check", () => {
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
    expect(
      (await later(32, () => gate.finish(agent, action.action_id, attempt_id, { result: "succeeded" }))).state,
    ).toBe("completed");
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
});

describe("ways around the gate", () => {
  const credit = { tool: "wallet", operation: "issue_credit" };

  test("an id reused for another tool meets that tool's policy", async () => {
    const { propose } = await shop();
    await propose({ order_id: "1" }, { tool: "orders", operation: "get", action_id: "y" });
    const { code, extra } = await propose({ ...LARGE, amount: 500_000 }, { action_id: "y" }).catch((error) => error);
    expect([code, extra.successor]).toMatchObject(["payload_changed", { tool: "payments", state: "denied" }]);
  });

  test("a proposal cannot take over the id of another call that was reported", async () => {
    const { propose, agent } = await shop();
    const call = { tool: "payments", operation: "create_refund", input: SMALL };
    await recordEvents(agent, [{ event_type: "tool.attempt.finished", action_id: "a", result: "succeeded", ...call }]);
    expect(await refusal(propose({ ...SMALL, payment_id: "pay_2" }, { action_id: "a" }))).toBe("id_in_use");
    expect((await propose(SMALL, { action_id: "a" })).state).toBe("completed");
  });

  test("a denial holds for a proposal that names only its trace", async () => {
    const { propose, decide, agent } = await shop();
    await recordEvents(
      agent,
      ["t1", "t2"].map((trace_id) => ({ event_type: "message.recorded", conversation_id: "c", trace_id })),
    );
    for (const [deniedIn, triedIn, conversation_id] of [
      ["t1", "t2", "c"],
      ["alone", "alone", null],
    ]) {
      await decide(await propose(LARGE, { trace_id: deniedIn }), "denied");
      const tried = await propose(
        { account: triedIn, amount: 4800, currency: "USD" },
        { ...credit, trace_id: triedIn },
      );
      expect(tried).toMatchObject({ state: "awaiting_approval", conversation_id });
    }
  });

  test("no number of twins that came to nothing hides a live one", async () => {
    const { propose, agent } = await shop();
    const call = (index) => ({ action_id: `a${index}`, tool: "payments", operation: "create_refund", input: SMALL });
    const at = (index) => ({ occurred_at: new Date(Date.now() - 100_000 + index * 1000).toISOString() });
    const tries = Array.from({ length: 60 }, (_, index) => index);
    await recordEvents(
      agent,
      tries.map((index) => ({
        event_type: "tool.attempt.finished",
        ...call(index),
        ...at(index),
        result: index ? "rejected" : "succeeded",
      })),
    );
    expect((await propose(SMALL)).state).toBe("awaiting_approval");
  });

  test("a change to the catalogue's fields leaves the hashes of earlier actions as they were", async () => {
    const { propose, begin, apply, findings } = await shop();
    const input = { ...SMALL, ts: 1 };
    const action = await propose(input, { action_id: "a" });
    await apply({ fields: { "input.ts": "volatile" } });
    expect((await propose(input, { action_id: "a" })).state).toBe("approved");
    expect(await refusal(begin(action, input))).toBe("granted");
    expect(await findings()).toEqual([]);
  });

  test("a handoff narrows scopes down a chain and across a conversation, and handing back restores them", async () => {
    const { propose, agent } = await shop();
    const handoff = (from, to, scopes) => ({
      event_type: "handoff.recorded",
      conversation_id: "c",
      agent: { id: from },
      to_agent: { id: to },
      scopes,
    });
    await recordEvents(agent, [
      handoff("main", "h", ["orders:read"]),
      handoff("h", "g", ["refunds:write"]),
      handoff("g", "main"),
    ]);
    const stateFor = async (id) =>
      (await propose({ ...SMALL, payment_id: id }, { conversation_id: "c", agent: { id } })).state;
    expect([await stateFor("h"), await stateFor("g"), await stateFor("main")]).toEqual([
      "denied",
      "denied",
      "approved",
    ]);
  });

  test("a report dated in the future, or with an endless timeout, leaves a way forward", async () => {
    const { propose, check, get, agent } = await shop();
    const action = await propose(SMALL);
    const occurred_at = new Date(Date.now() + 9 * 3_600_000).toISOString();
    const report = (event) => recordEvents(agent, [{ action_id: action.action_id, attempt_id: "own", ...event }]);
    await report({ event_type: "tool.attempt.started", timeout_ms: 30 * 86_400_000, occurred_at });
    expect((await later(901, () => get(action))).state).toBe("unknown");
    await later(902, () => report({ event_type: "tool.attempt.finished", result: "not_accepted" }));
    expect((await get(action)).state).toBe("unknown");
    expect((await later(1000, () => check(action, "not_found"))).next).toBe("retry");
  });

  test("a key without the scope cannot end an action by reopening it", async () => {
    const { propose, run, key, agent } = await shop();
    const { action_id } = await run(await propose(SMALL), SMALL, "rejected");
    expect(await refusal(gate.reopen(await key(), action_id))).toBe("denied");
    expect((await gate.reopen(agent, action_id)).state).toBe("approved");
  });

  test("an expired request is not the same call, and an unknown read is not retried past its approval", async () => {
    const { propose, decide, run, begin, apply } = await shop();
    const first = await propose(LARGE, { conversation_id: "c" });
    expect((await later(3601, () => propose(LARGE, { conversation_id: "c" }))).action_id).not.toBe(first.action_id);
    await apply({ kind: "read" });
    const read = await decide(await propose(LARGE), "approved");
    await run(read, LARGE, "timeout_unknown");
    expect(await refusal(later(3601, () => begin(read, LARGE)))).toBe("approval_expired");
  });
});
