import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { toHits } from "@/components/search/hit";
import { sql } from "@/db/client";
import { storeOf } from "@/db/store";
import { formatMoney } from "@/lib/domain/money";
import { GRANTS, ROLES } from "@/lib/domain/permissions";
import { QUESTION_IDS } from "@/lib/domain/questions";
import { tellStory } from "@/lib/domain/story/story";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { firstUserLink } from "@/lib/server/features/access/first-user";
import { findMember } from "@/lib/server/features/access/roster";
import { listVerdicts } from "@/lib/server/features/agents/verdicts";
import { catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { tryCatalogue } from "@/lib/server/features/catalogue/trial";
import { listRuns } from "@/lib/server/features/finance/runs";
import { countFindings, listFindings } from "@/lib/server/features/findings/list";
import { readConcerns } from "@/lib/server/features/home/home";
import { listIncidents } from "@/lib/server/features/incidents/incident";
import { toIncidentReply } from "@/lib/server/features/incidents/reply";
import { listPauses } from "@/lib/server/features/pauses/pauses";
import { answerQuestion } from "@/lib/server/features/questions/answer";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { openSample } from "@/lib/server/features/sample";
import { isBeingFilled } from "@/lib/server/features/sample/filling";
import { takeSample } from "@/lib/server/features/sample/owners";
import { EXPRESS_SHIPPING } from "@/lib/server/features/sample/shop";
import { catchUp } from "@/lib/server/features/search/index-maintenance";
import { lookup } from "@/lib/server/features/search/lookup";
import { operator } from "@/lib/server/platform/caller";
import { job as deadlines } from "@/lib/server/runtime/jobs/deadlines";
import { startJobs } from "@/lib/server/runtime/jobs/runner";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { FINDING_KINDS } from "@/sdk/src/contract";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { runCli } from "../../support/server";

const { env } = await openTestInstall();

// A server's sweep runs while the month is played, and must not expire its backdated requests.
const stopJobs = startJobs({ deadlines: { ...deadlines, everyMs: 20 } });
const made = await runCli(["sample", "--json"], env);
await stopJobs();
const sample = operator(await findWorkspace("sample"));

test("the command makes it, and the install still offers its first-user link", async () => {
  expect(JSON.parse(made.stdout)).toEqual({ workspace: "sample" });
  expect(await firstUserLink()).toMatch(/welcome/);
});

test("it has the $48 double refund, every kind of finding, and requests that wait now", async () => {
  const duplicates = (await listFindings(sample, { kind: "duplicate_effect", status: "open" })).items;
  expect(duplicates).toHaveLength(2);
  expect(duplicates[0]).toMatchObject({
    amount: { minor: 4800, currency: "USD" },
    action: { label: "Refund $48.00 on order 10492", references: ["rf_8422", "rf_8421"], attempts: 2 },
  });
  const counts = await countFindings(sample);
  expect(new Set(counts.filter(({ status }) => status === "open").map(({ kind }) => kind))).toEqual(
    new Set(FINDING_KINDS),
  );
  expect(new Set(counts.map(({ status }) => status)).size).toBe(3);
  expect((await readConcerns(sample)).counts).toMatchObject({ approvals: 6, uncatalogued: 1 });
});

test("the bad release, and no other, is called out", async () => {
  expect(await listVerdicts(sample)).toMatchObject([{ agent: "support-agent", version: "3.2.0", open: true }]);
});

test("the runaway's incident is worked to its end, and the bad release's is half done and not paused", async () => {
  const { items } = await listIncidents(sample);
  const [open, closed] = await Promise.all(items.map((incident) => toIncidentReply(sample, incident)));
  expect(closed).toMatchObject({
    status: "closed",
    limit: "runaway",
    totals: { actions: 10, corrected: 10, to_tell: 0 },
  });
  expect(open).toMatchObject({
    status: "open",
    filter: { agent_version: ["3.2.0"] },
    totals: { corrected: 10, told: 12 },
  });
  expect(Math.min(open.totals.open, open.totals.no_harm, open.totals.to_tell)).toBeGreaterThan(5);
  expect(await listPauses(sample)).toEqual([]);
});

test("its statement shows finance the duplicates, a changed amount and a refund made by hand", async () => {
  const [{ summary }] = await listRuns(sample);
  expect(summary.counts).toMatchObject({ duplicate: 2, amount_differs: 1, only_at_provider: 1, only_in_log: 0 });
});

test.each(QUESTION_IDS)("%s points at the bad release", async (id) => {
  const { total, releases } = await answerQuestion(sample, id);
  expect([total > 0, releases[0].release]).toEqual([true, "support-agent 3.2.0"]);
});

test("nothing in it is dated in the future, and a rebuild gives the same findings", async () => {
  const later = await sql()`select seq from events where (envelope::json ->> 'occurred_at')::timestamptz > now()`;
  expect(later.length).toBe(0);
  const kept = async () =>
    (await listFindings(sample, {}, { limit: 500 })).items.filter(({ status }) => status !== "cleared");
  const before = await kept();
  await rebuild(sample);
  expect(await kept()).toEqual(before);
});

test("an admin holds everything in their own sample, gets one however often they ask, and gains nothing elsewhere", async () => {
  const team = await newWorkspace();
  const [first, second] = [await team.person("admin"), await team.person("admin")];
  expect((await openSample(first, first.id)).name).toBe("sample");
  expect((await openSample(first, first.id)).name).toBe("sample");
  expect(await findMember(storeOf(sample.workspace), first.email)).toMatchObject({ roles: ROLES, grants: GRANTS });
  expect(await findMember(storeOf(team.workspace), first.email)).toMatchObject({ roles: ["admin"], grants: [] });

  // A second press on this node, and one on another, while the first is at work.
  const presses = [openSample(second, second.id), openSample(second, second.id)];
  await vi.waitUntil(
    async () => (await findWorkspace("sample-2")) && isBeingFilled(await findWorkspace("sample-2")),
    30_000,
  );
  const elsewhere = takeSample(second.id);
  expect((await Promise.all([...presses, elsewhere])).map(({ name }) => name)).toEqual(Array(3).fill("sample-2"));
  expect(await findWorkspace("sample-3")).toBeUndefined();
  expect(await findMember(storeOf(sample.workspace), second.email)).toBeUndefined();
  const support = await team.person("support");
  await expect(openSample(support, support.id)).rejects.toMatchObject({ status: 403 });
});

test("the manual's example of words from a message finds a conversation", async () => {
  const [, words] = /Words from a message \| `(.+?)`/.exec(readFileSync("docs/support.md", "utf8"));
  await catchUp(sample.workspace);
  expect((await lookup(sample, words))[0]).toMatchObject({ matched: "text" });
});

test("a trial of its own catalogue would let through nothing that it held", async () => {
  const trial = await tryCatalogue(sample, (await catalogueInForce(sample)).source);
  expect(trial.held.count).toBeGreaterThan(50);
  expect([trial.allowed_but_held.latest, trial.not_judged]).toEqual([[], 0]);
});

test("a refund that the statement shows to be larger, and one that two actions doubled, give what was paid", async () => {
  await catchUp(sample.workspace);
  const open = async (kind) => (await listFindings(sample, { kind, status: "open" })).items;
  const headlineOf = async ({ actionId }) => tellStory((await loadTrace(sample, actionId)).dossier).headline;

  const { action: larger } = (await open("payload_mismatch")).find(({ action }) => action.paid);
  const paid = formatMoney({ ...larger.amount, minor: larger.amount.minor + EXPRESS_SHIPPING });
  expect(await headlineOf(larger)).toContain(paid);
  expect(toHits(await lookup(sample, larger.references[0]))[0].title).toContain(`${paid} went through`);

  const { action: twin, amount } = (await open("duplicate_effect")).find(({ related }) => related);
  expect(await headlineOf(twin)).toContain(`${formatMoney({ ...amount, minor: 2 * amount.minor })} in all`);
});
