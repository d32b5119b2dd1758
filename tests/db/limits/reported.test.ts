import { expect, test } from "vitest";
import { Random } from "@/bench/random";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { listPauses } from "@/lib/server/features/pauses/pauses";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { desk, later, RUNAWAY } from "./desk";

await openTestInstall();

const DAY_S = 86_400;
const brief = (findings) => findings.map(({ action, amount, happened }) => [action.actionId, amount?.minor, happened]);
const says = (calls) =>
  `${calls} ran past the limit "repeated-on-target", which is 3 actions per target and kind in 24 hours.`;

test.each([1, 2, 3])("reported calls raise one finding for their bucket, in any order (seed %i)", async (seed) => {
  const random = new Random(seed);
  const { record, reported, findings, operator, apply } = await desk();
  const on = { on: "pay_x", decision: "approved" };
  const events = [
    ...[50, 20, 19, 18, 17, 16].map((hours) => reported(`h${hours}`, hours * 3600, 1000 + hours, on)),
    ...[1, 2, 3].map((n) => reported(`other${n}`, n, 500 + n, { on: "pay_y" })),
    { ...reported("failed", 21 * 3600, 7, on), result: "rejected", attempt_id: "1" },
    {
      ...reported("failed", 21 * 3600 + 1, 7, on),
      event_type: "tool.attempt.started",
      attempt_id: "1",
      result: undefined,
    },
  ];
  for (const { event } of events.map((event) => ({ event, place: random.upTo(1) })).sort((a, b) => a.place - b.place))
    await record([event]);
  const expected = [["h17", 2033, says("2 calls")]];
  expect(brief(await findings("limit_exceeded"))).toEqual(expected);

  await apply([]);
  await rebuild(operator);
  expect(brief(await findings("limit_exceeded"))).toEqual(expected);
});

test("a finding clears when a call turns out to have failed, and opens again when the limit is passed after its closing", async () => {
  const { record, reported, findings, person } = await desk();
  const four = (name, secondsAgo) =>
    [0, 1, 2, 3].map((n) => reported(name + n, secondsAgo - n, 100 + n, { on: "pay_x" }));
  await record(four("a", 600));
  expect(await findings("limit_exceeded")).toHaveLength(1);
  await record([{ event_type: "effect.reversed", action_id: "a0" }]);
  expect(await findings("limit_exceeded")).toEqual([]);

  await record([reported("a4", 500, 900, { on: "pay_x" })]);
  const [{ id }] = await findings("limit_exceeded");
  await resolveFinding(await person("finance"), id, { outcome: "handled", note: "Seen" });
  expect(await findings("limit_exceeded")).toEqual([]);
  await later(5 * DAY_S, () => record(four("b", -4 * DAY_S)));
  expect(await findings("limit_exceeded")).toMatchObject([{ id, action: { actionId: "b3" } }]);
});

test("what a person let through the gate is no finding, and a report on top of it is", async () => {
  const { pay, propose, decide, run, record, reported, findings } = await desk();
  for (const amount of [1, 2, 3]) await pay(amount, { on: "pay_x" });
  const fourth = await propose(4, { on: "pay_x" });
  await decide(fourth);
  await run(fourth);
  await record([reported("elsewhere", 0, 5)]);
  expect(await findings()).toEqual([]);
  await record([reported("fifth", 0, 5, { on: "pay_x" })]);
  expect(brief(await findings())).toEqual([["fifth", 5, says("1 call")]]);
});

test("calls with no time count by conversation", async () => {
  const { record, reported, findings } = await desk();
  const told = (conversation_id, n) => ({
    ...reported(conversation_id + n, 0, 100 + n, { on: "pay_x", conversation_id }),
    ...{ occurred_at: undefined, position: n },
  });
  await record([0, 1, 2].flatMap((n) => [told("one", n), told("two", n)]));
  expect(await findings("limit_exceeded")).toEqual([]);
  await record([told("two", 3)]);
  expect(brief(await findings("limit_exceeded"))).toEqual([["two3", 103, says("1 call")]]);
});

test("a runaway that reports as it goes pauses itself, and its history does not", async () => {
  const { record, reported, findings, operator } = await desk([RUNAWAY]);
  const burst = (name, secondsAgo) => [0, 1, 2, 3].map((n) => reported(name + n, secondsAgo - n, 1));
  await record(burst("old", 3600));
  expect([await listPauses(operator), (await findings("limit_exceeded")).length]).toEqual([[], 1]);
  await record(burst("new", 10));
  expect(await listPauses(operator)).toMatchObject([{ limit: "runaway", agent: "support", agent_version: "1" }]);
});
