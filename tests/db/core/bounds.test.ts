import { count, eq } from "drizzle-orm";
import { afterEach, expect, test, vi } from "vitest";
import { revisits } from "@/db/schema/history";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { EMPTY_CATALOGUE } from "@/lib/domain/catalogue";
import * as gate from "@/lib/server/core/gate";
import { eventsAfter } from "@/lib/server/core/log/read";
import { prepareEvent } from "@/lib/server/core/record/prepare";
import { recordEvents } from "@/lib/server/core/record/record";
import { takeOverRevisits } from "@/lib/server/core/write/revisit";
import { transact } from "@/lib/server/core/write/transaction";
import { WorkingSet } from "@/lib/server/core/write/working-set";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { openTestInstall } from "../../support/install";
import { LARGE, refusal, SMALL, shop } from "./shop";

await openTestInstall();
afterEach(() => vi.restoreAllMocks());

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const at = (second) => new Date(Date.UTC(2026, 6, 1) + second * 1000).toISOString();

/** The most actions and events that any one transaction had in hand during `work`. */
async function mostInHand(work) {
  const loads = vi.spyOn(WorkingSet.prototype, "load");
  await work();
  const sets = [...new Set(loads.mock.contexts)].map(({ entries }) => [...entries.values()]);
  return {
    actions: Math.max(...sets.map((entries) => entries.length)),
    events: Math.max(...sets.map((entries) => entries.reduce((sum, { events }) => sum + events.length, 0))),
  };
}

const counted = async (workspace, condition) =>
  (await storeOf(workspace).select({ count: count() }).from(actions).where(condition))[0].count;

async function longTrace() {
  const desk = await shop();
  const tools = ["credit", "refund"].map((tool) => ({ tool, kind: tool, review_mode: "sample", target: "input.id" }));
  await applyCatalogue(desk.operator, { tools });
  const call = (n) => ({ event_type: "action.proposed", action_id: `a${n}`, trace_id: "t", tool: "credit" });
  await recordEvents(
    desk.agent,
    times(1500, (n) => ({ ...call(n), input: { id: "o1", n }, occurred_at: at(10 + n) })),
  );
  return desk;
}

test("an annotation reaches every action of a long trace, a hundred to a commit", async () => {
  const { agent, workspace } = await longTrace();
  const note = { event_type: "trace.annotated", trace_id: "t", conversation_id: "c", agent: { id: "late" } };
  expect((await mostInHand(() => recordEvents(agent, [note]))).actions).toBeLessThanOrEqual(100);
  expect(await counted(workspace, eq(actions.agentId, "late"))).toBe(1500);
});

test("so does a back-dated denial", async () => {
  const { agent, findings } = await longTrace();
  const denial = { event_type: "approval.denied", action_id: "d", trace_id: "t", tool: "refund", input: { id: "o1" } };
  const { actions: most } = await mostInHand(() => recordEvents(agent, [{ ...denial, occurred_at: at(0) }]));
  expect(most).toBeLessThanOrEqual(101);
  expect((await findings()).filter((kind) => kind === "denial_bypassed")).toHaveLength(1500);
});

test("what a process left unrevisited when it died is done by another", async () => {
  const { agent, workspace } = await longTrace();
  const note = { event_type: "trace.annotated", trace_id: "t", agent: { id: "late" } };
  const { draft } = prepareEvent(note, { caller: agent, catalogue: EMPTY_CATALOGUE, source: "reported" });
  await transact(workspace, { offers: [draft.event] }, (book) => book.append(draft));
  globalThis.deedbook.get("owed revisits").clear();
  expect(await counted(workspace, eq(actions.agentId, "late"))).toBe(0);
  await takeOverRevisits(workspace);
  expect(await counted(workspace, eq(actions.agentId, "late"))).toBe(1500);
  expect(await storeOf(workspace).select().from(revisits)).toEqual([]);
});

const attemptAndCheck = (action_id, n) => [
  {
    event_type: "tool.attempt.finished",
    action_id,
    attempt_id: `t${n}`,
    result: "timeout_unknown",
    occurred_at: at(2 * n),
  },
  { event_type: "status.checked", action_id, status: "not_found", occurred_at: at(2 * n + 1) },
];

test("an action takes 1,000 events, and then only word of how it ended", async () => {
  const { agent, approver } = await shop();
  const reply = await recordEvents(agent, times(510, (n) => attemptAndCheck("a", n)).flat());
  expect(reply.accepted).toBe(1000);
  expect(reply.rejected).toHaveLength(20);
  expect(reply.rejected[0]).toMatchObject({ index: 1000, code: "action_full" });

  const effects = times(150, (n) => ({
    event_type: "effect.confirmed",
    action_id: "a",
    external_reference: `rf_${n}`,
  }));
  expect((await recordEvents(agent, effects)).accepted).toBe(100);
  expect((await gate.getAction(approver, "a")).effects).toHaveLength(100);
});

test("the gate refuses to begin a full action, and a person can still deny one", async () => {
  const { agent, propose, begin, decide } = await shop();
  const [allowed, waiting] = [await propose(SMALL), await propose(LARGE)];
  for (const { action_id } of [allowed, waiting]) {
    await recordEvents(
      agent,
      times(1000, () => ({ event_type: "tool.attempt.refused", action_id })),
    );
  }
  expect(await refusal(begin(allowed, SMALL))).toBe("action_full");
  expect((await decide(waiting, "denied")).state).toBe("denied");
});

test("a batch that touches many large actions is split, and keeps its order", async () => {
  const { agent, workspace } = await shop();
  const large = times(14, (n) => `a${n}`);
  for (const id of large) await recordEvents(agent, times(450, (n) => attemptAndCheck(id, n)).flat());
  const batch = large.map((action_id) => ({ event_type: "receipt.issued", action_id, text: action_id }));
  const { events } = await mostInHand(async () => expect((await recordEvents(agent, batch)).accepted).toBe(14));
  expect(events).toBeLessThanOrEqual(10_000);
  const receipts = (await eventsAfter(workspace, 12_600, 100)).filter(
    ({ envelope }) => envelope.event_type === "receipt.issued",
  );
  expect(receipts.map(({ detail }) => detail.text)).toEqual(large);
});

test("an action with large payloads is ruled on without them, and answered with them", async () => {
  const { propose, run, begin } = await shop();
  const input = { ...SMALL, lines: times(20_000, (n) => `line ${n}`) };
  const output = { rows: input.lines };
  const action = await propose(input, { conversation_id: "c" });
  expect((await run(action, input, "succeeded", { output })).output).toEqual(output);

  const other = await propose({ ...input, payment_id: "pay_2" }, { conversation_id: "c" });
  const { extra } = await begin(other, { ...SMALL, payment_id: "pay_3" }).catch((error) => error);
  expect(extra.successor).toMatchObject({ conversation_id: "c", supersedes: other.action_id });
});

test("an agent that loops on a refusal raises a finding, and adds nothing more to the log", async () => {
  const { propose, begin, decide, findings, workspace } = await shop();
  const action = await propose(LARGE);
  for (let turn = 0; turn < 50; turn++) await refusal(begin(action, LARGE));
  expect(await findings()).toEqual(["refusal_loop"]);

  const size = (await eventsAfter(workspace, -1, 1000)).length;
  const answers = [];
  await Promise.all([
    refusal(begin(action, LARGE)).then((code) => answers.push(code)),
    // A call that was made after it is answered before it.
    propose({ ...LARGE }, { action_id: action.action_id }).then(() => answers.push("other")),
  ]);
  expect(answers).toEqual(["other", "approval_pending"]);
  expect(await eventsAfter(workspace, -1, 1000)).toHaveLength(size);
  await decide(action, "approved");
  expect(await refusal(begin(action, LARGE))).toBe("granted");
});
