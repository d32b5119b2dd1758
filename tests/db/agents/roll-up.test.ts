import fc from "fast-check";
import { expect, test } from "vitest";
import { sql } from "@/db/client";
import * as measures from "@/lib/domain/measures";
import { WAITS } from "@/lib/domain/traits";
import { recordEvents } from "@/lib/server/core/record/record";
import { readCells } from "@/lib/server/features/agents/cells";
import { listActions } from "@/lib/server/features/reads/action-list";
import { actionFacets } from "@/lib/server/features/reads/facets";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { caseLines } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { shopWithTools } from "../../support/shop";
import { LARGE, later, refusal, SMALL, shop } from "../core/shop";

await openTestInstall();

const { CHANGE_OUTCOMES, CHANGES, countOf, decidedIn, GATE_STOPS, RATES, shareIn, sumsOf, WENT_THROUGH } = measures;

const SELECTIONS = [
  ...[...Object.values(CHANGE_OUTCOMES), ...Object.values(GATE_STOPS)].map(({ rows }) => rows),
  ...Object.values(RATES).map(({ part }) => part),
  ...WAITS.map(decidedIn),
];

/** The seven questions, asked of the actions and their findings with no help from traits. */
const askedDirectly = async ({ id }) => {
  const found = (kind, more = sql()``) =>
    sql()`exists (select from findings f where f.action_key = a.key and f.holds and f.kind = ${kind} ${more})`;
  const [counts] = await sql()`select
    count(*) filter (where ${found("effect_after_timeout")})::int as "after-timeout",
    count(*) filter (where cardinality(refs) > 1 and kind is distinct from 'read')::int as "several-references",
    count(*) filter (where ${found("payload_mismatch")})::int as "changed-hash",
    count(*) filter (where unknown_attempts > 0)::int as "unknown-rate",
    count(*) filter (where attempts > 1)::int as retries,
    count(*) filter (where ${found("executed_after_expiry")} and state in ('completed', 'reconciled', 'reversed'))::int as "after-expiry",
    count(*) filter (where ${found("denial_bypassed", sql()`and f.related_key is not null`)})::int as "after-denial"
    from actions a where workspace_id = ${id}`;
  return counts;
};

const rolledUp = ({ id }) =>
  sql()`select * from action_counts c where workspace_id = ${id} and actions <> 0 order by c::text`;

const STORIES = caseLines("stories.jsonl");

/** Each story moves to a day and a version of its own, some across midnight. */
const placed = (places) => {
  const traces = [...new Set(STORIES.map(({ trace_id }) => trace_id))];
  return STORIES.map((event) => {
    const { hours, version } = places[traces.indexOf(event.trace_id) % places.length];
    const moved = (time) => time && new Date(Date.parse(time) + hours * 3_600_000).toISOString();
    const times = { occurred_at: moved(event.occurred_at), expires_at: moved(event.expires_at) };
    return { ...event, ...times, agent: event.agent && { id: "bot", version } };
  });
};

test("whatever arrives late or never, each figure is a direct count, and opens just that many rows", async () => {
  const place = fc.record({ hours: fc.constantFrom(0, 14.9, 24, 49), version: fc.constantFrom("1", "2") });
  const arrivals = fc.shuffledSubarray([...STORIES.keys()], { minLength: Math.floor(STORIES.length * 0.8) });
  const scope = fc.constantFrom({}, { from: "2026-07-16" }, { to: "2026-07-16", agent: "bot", agent_version: "2" });
  const property = fc.asyncProperty(
    fc.array(place, { minLength: 4 }),
    arrivals,
    scope,
    async (places, order, scope) => {
      const { operator, workspace } = await shopWithTools();
      const events = placed(places);
      for (let sent = 0; sent < order.length; sent += 25) {
        await recordEvents(
          operator,
          order.slice(sent, sent + 25).map((index) => events[index]),
        );
      }

      const all = await readCells(operator, {}, "day");
      const direct = await askedDirectly(workspace);
      expect(Object.fromEntries(Object.keys(direct).map((id) => [id, shareIn(all, id).count]))).toEqual(direct);
      const paid = await sql()`select paid_currency as currency, sum(paid_minor)::int as minor from actions
      where workspace_id = ${workspace.id} and paid_minor <> 0 group by 1`;
      expect(sumsOf(all, WENT_THROUGH, "paidMinor")).toMatchObject([...paid]);

      const cells = await readCells(operator, scope, "release");
      const outcomes = Object.values(CHANGE_OUTCOMES).map(({ rows }) => countOf(cells, rows));
      expect(outcomes.reduce((sum, count) => sum + count)).toBe(countOf(cells, CHANGES));
      for (const selection of SELECTIONS) {
        const filter = { ...scope, ...selection };
        const [{ items }, { total }] = await Promise.all([
          listActions(operator, filter, { limit: 500 }),
          actionFacets(operator, filter),
        ]);
        expect([filter, items.length, total]).toEqual([filter, countOf(cells, selection), items.length]);
      }

      const kept = await rolledUp(workspace);
      await rebuild(operator);
      expect(await rolledUp(workspace)).toEqual(kept);
    },
  );
  await fc.assert(property, { seed: 17, numRuns: 6, endOnFailure: true });
}, 120_000);

test("the gate's holds, denials and waits are counted, with their money", async () => {
  const desk = await shop();
  const [small, large, larger] = [
    SMALL,
    { ...LARGE, payment_id: "pay_2" },
    { ...LARGE, payment_id: "pay_3", amount: 9000 },
  ];
  const free = await desk.propose(small);
  await desk.run(free, small, "succeeded", { external_reference: "re_1" });
  expect(await refusal(desk.begin(free, small))).toBe("already_completed");
  const [approved, denied] = [await desk.propose(large), await desk.propose(larger)];
  await later(90, async () => {
    await desk.decide(approved, "approved");
    await desk.run(approved, large, "succeeded", { external_reference: "re_2" });
  });
  await later(400, () => desk.decide(denied, "denied", { reason_category: "other" }));

  const cells = await readCells(desk.operator, {}, "nothing");
  const stops = Object.entries(GATE_STOPS).map(([name, { rows }]) => [
    name,
    sumsOf(cells, rows, "askedMinor")[0]?.minor,
  ]);
  expect(Object.fromEntries(stops)).toEqual({ held: 13_800, denied_by_person: 9000, refused: 1500 });
  expect(sumsOf(cells, WENT_THROUGH, "paidMinor")).toEqual([{ currency: "USD", minor: 6300, actions: 2 }]);
  expect(shareIn(cells, "unattended")).toEqual({ count: 1, of: 2 });
  expect(measures.waitsIn(cells)).toMatchObject({ counts: [0, 1, 0, 1, 0, 0, 0, 0, 0], median: { limit: "2 min" } });
});
