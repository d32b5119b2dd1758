import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { recordEvents } from "@/lib/server/core/record/record";
import { judgeReleases, listVerdicts } from "@/lib/server/features/agents/verdicts";
import { listFindings } from "@/lib/server/features/findings/list";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

/** Forty calls by one version, on the day of its number, of which the first few fail. */
const release = (version, failures, more = {}) =>
  Array.from({ length: 40 }, (_, index) =>
    call(
      `${version}_${index}`,
      "crm.update",
      { version, index },
      {
        attempt_id: "1",
        agent: { id: "bot", version: `${version}` },
        occurred_at: `2026-07-0${version}T09:00:${10 + index}Z`,
        result: index < failures ? "rejected" : "succeeded",
        ...more,
      },
    ),
  );

async function judged({ operator }, events) {
  expect((await recordEvents(operator, events)).rejected).toEqual([]);
  await judgeReleases(operator);
  return (await listVerdicts(operator)).map(({ version, baseline }) => `${version} against ${baseline}`);
}

const regressions = async ({ operator }) => (await listFindings(operator, { kind: "release_regressed" })).items;

test("a worse version raises one finding, which a rebuild keeps and a sound one does not", async () => {
  const team = await newWorkspace();
  expect(await judged(team, [...release(1, 1), ...release(2, 3)])).toEqual([]);
  expect(await judged(team, release(3, 30))).toEqual(["3 against 2"]);
  expect(await judged(team, release(4, 2))).toEqual(["3 against 2"]);
  const found = await regressions(team);
  expect(found).toMatchObject([
    {
      status: "open",
      about: "bot 3",
      happened: "bot 3 was found worse than 2, beyond chance. Failed: 75% (30 of 40), against 7.5% (3 of 40).",
      action: { actionId: "3_0" },
    },
  ]);
  const verdicts =
    await sql()`select seq from events where workspace_id = ${team.workspace.id} and event_type = 'release.judged'`;
  expect(verdicts).toHaveLength(1);
  await rebuild(team.operator);
  expect(await regressions(team)).toEqual(found);
  expect(await verifyLog(team.operator)).toMatchObject({ ok: true });
});

test("late facts that explain the difference clear it", async () => {
  const team = await newWorkspace();
  expect(await judged(team, [...release(1, 0), ...release(2, 30)])).toEqual(["2 against 1"]);
  const confirmations = Array.from({ length: 30 }, (_, index) => ({
    event_type: "effect.confirmed",
    action_id: `2_${index}`,
    external_reference: `ref_${index}`,
    occurred_at: "2026-07-02T10:00:00Z",
  }));
  expect(await judged(team, confirmations)).toEqual([]);
  expect(await regressions(team)).toMatchObject([{ status: "cleared" }]);
});

test("a bad version is no baseline, until a person says that it is no fault", async () => {
  const team = await newWorkspace();
  const events = [...release(1, 0), ...release(2, 30), ...release(3, 30)];
  expect(await judged(team, events)).toEqual(["3 against 1", "2 against 1"]);
  const [, second] = await regressions(team);
  await resolveFinding(await team.person("admin"), second.id, { outcome: "not_a_fault", note: "A stricter CRM" });
  expect(await judged(team, release(4, 30))).toEqual(["2 against 1"]);
});
