import { expect, test, vi } from "vitest";
import { sql, writerPool } from "@/db/client";
import { decide } from "@/lib/domain/gate/decide";
import { needsOf } from "@/lib/domain/gate/needs";
import * as gate from "@/lib/server/core/gate";
import { approverOf } from "@/lib/server/core/gate/people";
import { eventsAfter } from "@/lib/server/core/log/read";
import { staffEvent } from "@/lib/server/core/write/change";
import { transact } from "@/lib/server/core/write/transaction";
import { keysOf } from "@/lib/server/platform/keys";
import { openTestInstall } from "../../support/install";
import { until } from "../../support/server";
import { LARGE, later, refusal, SMALL, shop } from "./shop";

await openTestInstall();

const FOUND = { status: "found", external_reference: "rf_1" };

test("a key without the tool's scope cannot say that a waiting or a denied refund was found", async () => {
  const { propose, decide, get, key } = await shop();
  const outsider = await key();
  const waiting = await propose(LARGE);
  const denied = await decide(await propose({ ...LARGE, payment_id: "pay_2" }), "denied");
  for (const action of [waiting, denied]) {
    expect(await refusal(gate.check(outsider, action.action_id, FOUND))).toBe("forbidden");
    expect(await refusal(gate.receipt(outsider, action.action_id))).toBe("forbidden");
    expect((await get(action)).state).toBe(action.state);
  }
});

test("no check can find an action that never began", async () => {
  const { propose, get, agent } = await shop();
  for (const action of [await propose(SMALL), await propose(LARGE)]) {
    expect(await refusal(gate.check(agent, action.action_id, FOUND))).toBe("not_begun");
    expect((await get(action)).state).toBe(action.state);
  }
});

test("a key without the scope cannot end another's attempt, so no second grant is made inside its lease", async () => {
  const { propose, begin, key } = await shop();
  const action = await propose(SMALL);
  const { attempt_id } = await begin(action, SMALL);
  const finishing = gate.finish(await key(), action.action_id, attempt_id, { result: "not_accepted" });
  expect(await refusal(finishing)).toBe("forbidden");
  expect(await refusal(begin(action, SMALL))).toBe("attempt_in_progress");
});

test("a key can end its own attempt though the tool has needed another scope since", async () => {
  const { propose, begin, apply, agent } = await shop();
  const action = await propose(SMALL);
  const { attempt_id } = await begin(action, SMALL);
  await apply({ scope: "refunds:new" });
  expect((await gate.finish(agent, action.action_id, attempt_id, { result: "succeeded" })).state).toBe("completed");
});

test.each([
  (email) => `Dana Reyes <${email}>`,
  (email) => `"Reyes, Dana" <${email.toUpperCase()}>`,
  (email) => `mailto:${email}`,
  (email) => `someone@example.com, ${email}.`,
  (_, id) => `Dana (${id})`,
])("nobody approves what runs on their behalf, however it is written (%#)", async (write) => {
  const { propose, decide, approver, person } = await shop();
  const action = await propose(LARGE, { on_behalf_of: write(approver.email, approver.id) });
  expect(await refusal(decide(action, "approved"))).toBe("own_request");
  expect((await decide(action, "approved", {}, await person("approver"))).state).toBe("approved");
});

// A denial that comes second still stops the action, which has not begun.
test.each([
  ["approval.granted", "approval.denied", undefined],
  ["approval.denied", "approval.granted", "already_decided"],
])("when %s holds the lock on one connection and %s waits, the denial wins", async (firstType, secondType, refused) => {
  const { propose, get, person, workspace } = await shop();
  const action = await propose(LARGE);
  const key = keysOf(workspace).id(action.action_id);
  async function voting(type, meanwhile = async () => {}) {
    const by = await person("approver");
    const draft = staffEvent(by, type, { action_key: key, approver: { id: by.id } });
    const command = { type: "vote", key, vote: { approver: approverOf(by), inputHash: action.input_hash, draft } };
    return () =>
      transact(workspace, { detailed: [key] }, async (book) => {
        await book.set.gather(needsOf(book, command));
        const { events, refused } = decide(book, command);
        for (const event of events) book.append(event);
        await meanwhile();
        return refused?.code;
      });
  }
  const isWaiting = async () =>
    (await sql()`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`).length >
    0;
  let loser = null;
  const second = await voting(secondType);
  const first = await voting(firstType, async () => {
    loser = second();
    await until("the other to wait for the lock", isWaiting);
  });
  expect([await first(), await loser]).toEqual([undefined, refused]);
  expect((await get(action)).state).toBe("denied");
});

const DAY_MS = 86_400_000;
const lastEventAt = async (workspace) =>
  Date.parse((await eventsAfter(workspace, -1, 100)).at(-1).envelope.recorded_at);

test("a command whose own clock is a day fast dates nothing tomorrow", async () => {
  const { propose, workspace } = await shop();
  const today = Date.now();
  vi.setSystemTime(today + DAY_MS);
  await propose(SMALL).finally(() => vi.useRealTimers());
  expect(await lastEventAt(workspace)).toBeLessThan(today + DAY_MS / 2);
});

test("after the shared clock was a day fast, deadlines run again, and what was begun then can be ended", async () => {
  const { propose, begin, decide, get, workspace } = await shop();
  const asked = await later(86_400, () => propose(LARGE));
  await writerPool()`update log_heads set last_recorded_at = now() + interval '1 day' where workspace_id = ${workspace.id}`;

  const action = await propose(SMALL);
  await begin(action, SMALL, { timeout_ms: 1 });
  expect(await lastEventAt(workspace)).toBeLessThan(Date.now() + DAY_MS / 2);
  await until("the lease to end", async () => (await get(action)).state === "unknown");
  expect((await decide(asked, "approved")).state).toBe("approved");
});
