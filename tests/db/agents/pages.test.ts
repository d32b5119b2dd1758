import { expect, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { listAgents, readAgent } from "@/lib/server/features/agents/agents";
import { readPerformance } from "@/lib/server/features/agents/performance";
import { worstWork } from "@/lib/server/features/home/home";
import { pause } from "@/lib/server/features/pauses/pauses";
import { Metrics } from "@/lib/server/runtime/metrics";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { refund, UNKNOWN } from "../../support/refunds";
import { shopWithStories, shopWithTools } from "../../support/shop";

await openTestInstall();

test("work is one item an action, by harm and then by amount", async () => {
  const items = await worstWork((await shopWithStories()).operator);
  expect(items.find(([{ action }]) => action.actionId === "act_double-refund_1").map(({ kind }) => kind)).toMatchObject(
    {
      0: "duplicate_effect",
      length: 3,
    },
  );
  expect(new Set(items.map(([{ actionKey }]) => actionKey)).size).toBe(5);
  const amounts = items.slice(0, 4).map(([{ amount }]) => amount.minor);
  expect(amounts).toEqual(amounts.toSorted((a, b) => b - a));
  expect(items.map(([{ kind }]) => kind).indexOf("unresolved_unknown")).toBe(4);
});

const onDay = (day) =>
  call(
    `act_${day}`,
    "crm.update",
    { day },
    { agent: { id: "bot", version: `v${day}` }, occurred_at: `2026-07-${day}T09:00:00Z` },
  );

test("every version can be reached, and only a pause of all its changes shows as one", async () => {
  const { operator } = await newWorkspace();
  await recordEvents(operator, [10, 11, 12, 13, 14, 15, 16].map(onDay));
  await pause(operator, { agent: "bot", agent_version: "v16", reason: "Bad" });
  await pause(operator, { agent: "bot", tool: "crm", reason: "One tool" });
  const shown = async (upTo) =>
    (await readAgent(operator, "bot", upTo)).versions.map(({ version, paused }) => version + (paused ? "!" : ""));
  expect(await shown()).toEqual(["v12", "v13", "v14", "v15", "v16!"]);
  expect(await shown("v12")).toEqual(["v10", "v11", "v12"]);
  expect(await listAgents(operator, { from: "2026-07-15", to: "2026-07-17" })).toMatchObject([
    { agent: "bot", paused: false, trend: [1, 1, 0] },
  ]);
  for (const name of ["", "other", "\0"])
    await expect(readAgent(operator, name)).rejects.toMatchObject({ status: 404 });
});

test("an old log opens at its last days, and is compared only with days that it covers", async () => {
  const { operator } = await newWorkspace();
  await recordEvents(operator, [10, 11, 12, 13].map(onDay));
  expect(await readPerformance(operator, {})).toMatchObject({ period: { to: "2026-07-13" }, before: undefined });
  const { before, released } = await readPerformance(operator, { from: "2026-07-12", to: "2026-07-13" });
  expect([before.period.from, released.map(({ version }) => version)]).toEqual(["2026-07-10", ["v12", "v13"]]);
  expect((await readPerformance(operator, { from: "2026-07-11", to: "2026-07-13" })).before).toBeUndefined();
});

test("/metrics has the same rates, for a bounded number of versions", async () => {
  const { operator, workspace } = await shopWithTools();
  const now = new Date().toISOString().slice(0, -1);
  const by = (version) => ({ agent: { id: 'a "bot"', version } });
  await recordEvents(operator, [
    ...["a", "b", "c"].map((id) => refund(id, now, 1500, by("1"))),
    refund("d", now, 1500, { ...by("1"), ...UNKNOWN }),
    ...Array.from({ length: 30 }, (_, place) => refund(`many_${place}`, now, 100, by(`2.${place}`))),
  ]);
  const lines = (await new Metrics().text()).split("\n");
  const labels = `workspace="${workspace.name}",agent="a \\"bot\\"",version="1"`;
  expect(lines).toEqual(
    expect.arrayContaining([
      `deedbook_agent_changes{${labels}} 4`,
      `deedbook_agent_rate{${labels},rate="unknown-rate"} 0.25`,
      `deedbook_agent_money_moved_minor{${labels},currency="USD"} 4500`,
      `deedbook_agent_worse{${labels}} 0`,
    ]),
  );
  expect(lines.filter((line) => line.startsWith("deedbook_agent_changes"))).toHaveLength(20);
});
