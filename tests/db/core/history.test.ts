import { describe, expect, test } from "vitest";
import { Random } from "@/bench/random";
import { sql } from "@/db/client";
import { filings, revisits } from "@/db/schema/history";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { timeAt } from "@/lib/domain/envelope";
import { findingsOf } from "@/lib/domain/findings";
import { filingsOf } from "@/lib/domain/history/filings";
import * as twins from "@/lib/domain/twins";
import * as gate from "@/lib/server/core/gate";
import { loadActions } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { WorkingSet } from "@/lib/server/core/write/working-set";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { atTime } from "@/lib/server/platform/clock";
import { isRefusal } from "@/lib/server/platform/errors";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

const START = Date.UTC(2026, 6, 1);
const SEEDS = Array.from({ length: Number(process.env.HISTORY_SEEDS ?? 2) }, (_, seed) => seed + 1);

const tool = (name, duplicate_window_s) => ({
  ...{ tool: name, kind: "refund", review_mode: "sample", duplicate_window_s, target: "input.payment" },
  amount: { minor: "input.amount", currency: "USD" },
  rules: [{ id: "large", when: "input.amount > 100", then: "require_approval" }],
});

/** A crowded log: few payments, amounts and conversations, several windows, and reports that come late or untimed. */
async function crowdedLog(seed) {
  const { odds, pick, int } = new Random(seed);
  const team = await newWorkspace();
  await applyCatalogue(team.operator, {
    tools: [tool("brief", 60), tool("long", 3600), tool("other", 600)],
    limits: [],
  });
  const [agent, approver] = [await team.key(), await team.person("approver")];
  const call = () => ({
    tool: pick(["brief", "brief", "brief", "long", "other"]),
    input: { payment: odds(0.9) ? "p1" : "p2", amount: odds(0.8) ? 100 : 200 },
    conversation_id: pick(["c1", "c1", "c2", undefined]),
    trace_id: pick(["t1", "t2", "t3"]),
    tenant_id: odds(0.05) ? "other" : undefined,
  });

  function story(action_id) {
    const began = int(pick([100, 100, 5000]));
    const [timed, position] = [odds(0.85), odds(0.5) ? int(20) : undefined];
    const at = (seconds) => (timed ? { occurred_at: timeAt(START + (began + seconds) * 1000) } : { position });
    const events = [{ event_type: "action.proposed", ...call(), ...at(0) }];
    const wait = pick([0, 0, 0, 30, 4000]);
    // A denial has its whole thread revisited, which would hide a twin that was overlooked.
    if (seed % 2 === 0 && odds(0.4)) events.push({ event_type: "approval.denied", ...at(wait) });
    else
      events.push({
        event_type: "tool.attempt.finished",
        result: pick(["succeeded", "succeeded", "timeout_unknown", "rejected"]),
        ...at(wait),
      });
    if (odds(0.15)) events.push({ event_type: pick(["effect.confirmed", "effect.reversed"]), ...at(wait + 5) });
    if (odds(0.15)) events.push({ event_type: "status.checked", status: "not_found", ...at(wait + 2) });
    return events.map((event) => ({ action_id, ...event }));
  }

  async function throughTheGate() {
    const asked = call();
    const { action_id, input_hash, state } = await gate.propose(agent, {
      ...asked,
      action_id: odds(0.6) ? `g${int(1e9)}` : undefined,
    });
    if (state === "awaiting_approval" && odds(0.7)) {
      await gate.decide(approver, action_id, {
        decision: seed % 2 === 0 ? pick(["approved", "denied"]) : "approved",
        input_hash,
        reason: "Looked",
      });
    }
    const { attempt_id } = await gate.begin(agent, action_id, { input: asked.input });
    await gate.finish(agent, action_id, attempt_id, { result: pick(["succeeded", "timeout_unknown", "not_accepted"]) });
  }

  const reports = Array.from({ length: 220 }, (_, n) => story(`r${n}`)).flat();
  for (let second = 0; reports.length > 0; second += int(40)) {
    const batch = Array.from(
      { length: Math.min(reports.length, pick([1, 5, 30, 60])) },
      () => reports.splice(int(reports.length), 1)[0],
    );
    await atTime(START + (second + 10) * 1000, async () => {
      expect((await recordEvents(agent, batch)).rejected).toEqual([]);
      for (const { reason } of await Promise.allSettled([throughTheGate(), throughTheGate()])) {
        if (reason && !isRefusal(reason)) throw reason;
      }
    });
  }
  await recordEvents(agent, []);

  const store = storeOf(team.workspace);
  const keys = (await store.select({ key: actions.key }).from(actions)).map(({ key }) => key);
  const loaded = await loadActions(team.operator, keys, { details: false });
  return { ...team, store, everything: loaded.map(({ action }) => action) };
}

const keysOf = (found) => [found ?? []].flat().map(({ key }) => key);

/** For each need, what the pure rules pick from the actions that they are given. */
const PICKS = {
  "live twins": (action, others, now) => twins.liveTwins(action, others, now),
  "recent denials": (action, others, now) => twins.recentDenials(action, others, now),
  "same call": (action, others, now) => (action.gated ? twins.sameCall(action, others, now) : []),
  "earlier paid twins": (action, others) => twins.earlierTwins(action, others, twins.hasPaid),
  "earlier unknown twins": (action, others) => twins.earlierTwins(action, others, twins.wasEverUnknown),
  "sidestepped denials": (action, others) => twins.sidesteppedDenials(action, others),
};

describe.each(SEEDS)("in crowded log %i", async (seed) => {
  const { workspace, operator, store, everything } = await crowdedLog(seed);

  test("each need is answered as it would be from the whole log, by reading only part of it", async () => {
    const { int, pick } = new Random(seed);
    let [longest, fewest] = [0, Infinity];
    for (let round = 0; round < 25; round++) {
      const action = pick(everything);
      const now = timeAt(Date.parse(twins.lastActive(action)) + pick([0, 1000, int(4_000_000)]));
      for (const [type, pickFrom] of Object.entries(PICKS)) {
        const set = new WorkingSet(store, workspace);
        await set.load({ actions: [action.key] });
        await set.gather([{ type, of: action, now }]);
        const expected = keysOf(pickFrom(action, everything, now));
        expect(keysOf(pickFrom(action, set.recall({ type, of: action, now }), now)), type).toEqual(expected);
        longest = Math.max(longest, expected.length);
        if (expected.length === twins.MOST_WEIGHED) fewest = Math.min(fewest, set.entries.size);
      }
    }
    expect(longest).toBe(twins.MOST_WEIGHED);
    expect(fewest).toBeLessThan(everything.length / 2);
  });

  test("the findings and filings that were kept up are those that the whole log gives, and a rebuild too", async () => {
    const history = { recall: () => everything };
    const line = (...parts) => parts.map((part) => part ?? "").join(" ");
    const expected = {
      findings: everything
        .flatMap((one) => findingsOf(one, history).map(({ kind, relatedKey }) => line(one.key, kind, relatedKey)))
        .sort(),
      filings: everything
        .flatMap(filingsOf)
        .map((one) => line(one.actionKey, one.under, one.heading, one.section, one.place, one.ends))
        .sort(),
    };
    const stored = async () => ({
      findings: (await sql()`select * from findings where workspace_id = ${workspace.id} and holds`)
        .map((one) => line(one.actionKey, one.kind, one.relatedKey))
        .sort(),
      filings: (await store.select().from(filings))
        .map((one) => line(one.actionKey, one.under, one.heading, one.section, one.place, one.ends))
        .sort(),
    });
    expect(await store.select().from(revisits)).toEqual([]);
    expect(await stored()).toEqual(expected);
    await rebuild(operator);
    expect(await stored()).toEqual(expected);
  });
});
