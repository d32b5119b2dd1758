import fc from "fast-check";
import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { caseJson, caseLines } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { shopWithTools } from "../../support/shop";

await openTestInstall();

const events = caseLines("stories.jsonl");
const stories = caseLines("stories.expected.jsonl");
const expected = {
  states: Object.assign({}, ...stories.map(({ states }) => states)),
  findings: stories
    .flatMap(({ findings }) => findings.map((one) => `${one.action_id} ${one.kind} ${one.amount?.minor ?? ""}`))
    .sort(),
};

async function outcome({ id }) {
  const actions = await sql()`select action_id, state from actions where workspace_id = ${id}`;
  const open = await sql()`
    select a.action_id, f.kind, f.amount_minor from findings f join actions a on a.key = f.action_key
    where f.workspace_id = ${id} and f.status = 'open'`;
  return {
    states: Object.fromEntries(actions.map(({ actionId, state }) => [actionId, state])),
    findings: open
      .map((one) => `${one.actionId} ${one.kind} ${one.kind === "duplicate_effect" ? one.amountMinor : ""}`)
      .sort(),
  };
}

async function readTables({ id }) {
  return {
    actions: await sql()`select * from actions where workspace_id = ${id} order by key`,
    traces: await sql()`select * from traces where workspace_id = ${id} order by key`,
    conversations: await sql()`select * from conversations where workspace_id = ${id} order by key`,
    counts: await sql()`select * from action_counts c where workspace_id = ${id} and actions <> 0 order by c::text`,
    findings: await sql()`select * from findings where workspace_id = ${id} and holds order by key`,
  };
}

async function catalogued() {
  const team = await shopWithTools();
  return team;
}

test("the stories give their states and findings, and sending them twice adds nothing", async () => {
  const { operator, workspace } = await catalogued();
  expect(await recordEvents(operator, events)).toEqual({ accepted: events.length, duplicates: 0, rejected: [] });
  expect(await recordEvents(operator, events)).toEqual({ accepted: 0, duplicates: events.length, rejected: [] });
  expect(await outcome(workspace)).toEqual(expected);
});

test("any order, batching and repetition gives the same, and a rebuild reproduces every read table", async () => {
  const shuffled = fc.shuffledSubarray(events, { minLength: events.length });
  const repeats = fc.shuffledSubarray(events, { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(shuffled, repeats, fc.constantFrom(1, 3, 10, 40), async (order, again, size) => {
      const { operator, workspace } = await catalogued();
      const all = order.toSpliced(order.length >> 1, 0, ...again);
      for (let start = 0; start < all.length; start += size)
        await recordEvents(operator, all.slice(start, start + size));
      expect(await outcome(workspace)).toEqual(expected);

      const before = await readTables(workspace);
      await rebuild(operator);
      expect(await readTables(workspace)).toEqual(before);
    }),
    { seed: 2027, numRuns: 10, endOnFailure: true },
  );
});

test("a catalogue applied afterwards classifies the earlier actions, to the same findings", async () => {
  const { operator, workspace } = await newWorkspace();
  await recordEvents(operator, events);
  expect(await outcome(workspace)).not.toEqual(expected);
  expect(await applyCatalogue(operator, caseJson("tools.json"))).toMatchObject({
    classified: Object.keys(expected.states).length,
  });
  expect(await outcome(workspace)).toEqual(expected);
  expect(await applyCatalogue(operator, caseJson("tools.json"))).toMatchObject({ changed: false, classified: 0 });
});

test("a late fact clears the finding that it explains", async () => {
  const { operator, workspace } = await catalogued();
  await recordEvents(
    operator,
    events.filter(({ trace_id }) => trace_id === "tr_still-unknown"),
  );
  const late = {
    event_type: "status.checked",
    action_id: "act_still-unknown_1",
    status: "not_found",
    occurred_at: "2026-07-15T09:05:00Z",
  };
  await recordEvents(operator, [late]);
  expect(await outcome(workspace)).toEqual({ states: { "act_still-unknown_1": "failed" }, findings: [] });
  expect(await sql()`select kind, status from findings where workspace_id = ${workspace.id}`).toEqual([
    { kind: "unresolved_unknown", status: "cleared" },
  ]);
});
