import { getAction, propose } from "@/lib/server/core/gate";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { addUser } from "@/lib/server/features/access/members";
import { listRuns } from "@/lib/server/features/finance/runs";
import { listFindings } from "@/lib/server/features/findings/list";
import { operator } from "@/lib/server/platform/caller";
import { inWorkspace } from "@/lib/workspace-path";
import { pages } from "../e2e/everyone/discover";
import { test as base, expect, sessionCookie } from "../e2e/fixtures";
import { runCli } from "../support/processes";
import { ENTER, startFirefox } from "./firefox";

const test = base.extend({
  tab: async ({ baseURL }, use, info) => {
    const tab = await startFirefox(baseURL);
    await use(tab);
    if (info.status !== info.expectedStatus) await tab.screenshot(info.outputPath("failed.png"));
    await tab.stop();
  },
});

/** Asks until it fits. A question that is put while the page is being replaced has no answer. */
const eventually = (tab, question, argument?) => expect.poll(() => tab.run(question, argument).catch(String));

const textOf = (tab, selector: string) =>
  eventually(tab, (wanted) => document.querySelector(wanted)?.textContent ?? "", selector);

const isHydrated = () => Object.keys(document.querySelector("h1") ?? {}).some((key) => key.startsWith("__reactProps"));

async function open(tab, path: string) {
  await tab.goto(path);
  await eventually(tab, isHydrated).toBe(true);
}

test("an invited approver sets a password, sees a request arrive, and approves it by keyboard", async ({
  tab,
  team,
}) => {
  const { signInUrl } = await addUser(team.operator, {
    email: `dana@${team.workspace.name}.example.com`,
    roles: ["approver"],
  });
  await open(tab, signInUrl);
  await tab.run(() => document.querySelector("[name=password]").focus());
  await tab.type(`correct horse battery${ENTER}`);
  await eventually(tab, () => location.pathname).toBe(`/w/${team.workspace.name}`);

  await open(tab, "/approvals");
  const agent = await team.key();
  const { action_id } = await propose(agent, { tool: "launch_rocket", input: {} });
  await textOf(tab, "article").toContain("launch_rocket");
  await eventually(tab, () => location.search).toContain(action_id);
  await tab.type("a");
  await textOf(tab, "[role=dialog]").toContain("Approve");
  await tab.type(ENTER);
  await expect.poll(async () => (await getAction(agent, action_id)).state).toBe("approved");
  expect(tab.errors).toEqual([]);
});

test("the sample's pages fit a desktop and a phone and log no error, and search leads to the double refund", async ({
  tab,
  team,
}, info) => {
  const admin = await team.person("admin");
  const { json } = await runCli(["sample", "--user", admin.email, "--workspace", team.workspace.name, "--json"]);
  const sample = operator(await findWorkspace(json.workspace));
  await tab.setCookie(await sessionCookie(admin));
  const [duplicate] = (await listFindings(sample, { kind: "duplicate_effect", status: "open" })).items;
  const paths = [
    ...pages().flatMap((route) => (/\[|sign-in/.test(route) ? [] : route.replace("GET ", ""))),
    `/conversations/${duplicate.action.conversationId}`,
    `/finance/cases/${duplicate.id}`,
    `/finance/runs/${(await listRuns(sample))[0].id}`,
    `/findings/${duplicate.id}`,
    "/questions/unknown-rate",
    `/traces/${duplicate.action.actionId}`,
  ];
  for (const path of paths) {
    await test.step(path, async () => {
      await open(tab, inWorkspace(sample.workspace.name, path));
      for (const width of [390, 1360]) {
        await tab.resize(width, 860);
        await eventually(tab, () => document.documentElement.scrollWidth - document.documentElement.clientWidth).toBe(
          0,
        );
        await tab.screenshot(info.outputPath(`${width}${path.replaceAll("/", "-")}.png`));
      }
      expect(tab.errors).toEqual([]);
    });
  }

  await open(tab, inWorkspace(sample.workspace.name, "/actions"));
  await tab.type("/");
  await eventually(tab, () => document.activeElement.tagName).toBe("INPUT");
  await tab.type("rf_8421");
  await textOf(tab, "[role=option]").toContain("$96.00");
  await tab.type(ENTER);
  await textOf(tab, "h1").toContain("went through twice");
});
