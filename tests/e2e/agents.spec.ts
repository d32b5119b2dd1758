import { links } from "@/lib/links";
import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { judgeReleases } from "@/lib/server/features/agents/verdicts";
import { openIncident } from "@/lib/server/features/incidents/work";
import { call } from "../support/findings";
import { shopWithStories } from "../support/shop";
import { at, expect, expectAccessible, open, test } from "./fixtures";

/** A name that an address, a page and a query could each get wrong. */
const AGENT = "bot/<b>50%";

/** Version 1 is sound on July 14, and most calls of version 2 get no answer on July 15. */
async function badRelease({ operator }) {
  const calls = (version, day, unknown) =>
    Array.from({ length: 40 }, (_, index) =>
      call(
        `${version}_${index}`,
        "crm.update",
        { version, index },
        {
          agent: { id: AGENT, version },
          occurred_at: `2026-07-${day}T09:00:${10 + index}Z`,
          result: index < unknown ? "timeout_unknown" : "succeeded",
        },
      ),
    );
  await recordEvents(operator, [...calls("1", 14, 1), ...calls("2", 15, 30)]);
  await judgeReleases(operator);
}

const rowsListed = (page) => page.getByRole("region", { name: "Actions", exact: true }).locator("tbody tr");

test("Home names the bad release, pauses just that version, and leads to its incident", async ({
  page,
  team,
  signIn,
}) => {
  await badRelease(team);
  const approver = await signIn("approver");
  await open(page, "/");
  const callout = page.getByRole("region", { name: `${AGENT} 2 is worse than 1` });
  await expect(callout.getByRole("link", { name: "Got no answer: 2 75%" })).toBeVisible();
  await expectAccessible(page);

  await callout.getByRole("button", { name: "Pause" }).click();
  await expect(page.getByLabel("Reason")).toBeFocused();
  await page.keyboard.type("Timeouts");
  await page.keyboard.press("Enter");
  await expect(callout).toContainText("Paused");
  await expect(callout).toContainText("Some of its changes went round the gate, where no pause reaches");
  const key = await team.key(["gate"]);
  const stateAt = async (version) =>
    (await propose(key, { tool: "fax", input: { version }, agent: { id: AGENT, version } })).state;
  expect(await stateAt("2")).toBe("denied");
  expect(await stateAt("1")).not.toBe("denied");

  await callout.getByRole("link", { name: "Open an incident" }).click();
  await expect(page).toHaveURL(at(links.newIncident({ agent: AGENT, agent_version: "2" })));
  await openIncident(approver, { title: "Timeouts", filter: { agent: [AGENT], agent_version: ["2"] } });
  await open(page, "/");
  await expect(callout.getByRole("link", { name: "Go to its incident" })).toBeVisible();
  await expect(page.getByRole("link", { name: "1 incident is open" })).toBeVisible();

  await callout.getByRole("link", { name: "Compare versions" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(AGENT);
  const row = page.getByRole("region", { name: "Versions side by side" }).getByRole("row", { name: /^Got no answer/ });
  await expect(row.getByRole("img", { name: "Worse beyond chance" })).toHaveCount(1);
  await expectAccessible(page);
  await row.getByRole("link", { name: /30 of 41/ }).click();
  await expect(rowsListed(page)).toHaveCount(30);
});

test("a role that cannot pause is told who can, and sees its own work first", async ({ page, team, signIn }) => {
  await badRelease(team);
  await signIn("auditor");
  await open(page, "/");
  await expect(page.getByText("An admin or an approver can pause it.")).toBeVisible();
  await expect(page.getByRole("main").getByRole("button", { name: "Pause" })).toHaveCount(0);
  await expect(page.getByRole("list", { name: "Your work" }).getByRole("link")).toHaveText([
    "Home",
    "Audit",
    "Review",
    "Incidents",
  ]);
  expect((await page.goto("/agents/nobody")).status()).toBe(404);
});

test("the chart is one stop for the keyboard, and each mark opens as many rows as it says", async ({
  page,
  team,
  signIn,
}) => {
  await badRelease(team);
  await signIn("support");
  await open(page, "/");
  const chart = page.getByRole("figure", { name: "Changes by outcome" });
  await expect(chart).toContainText(`${AGENT} 2 began at Jul 15, 2026`);
  await expect(chart.locator("[data-mark][tabindex='0']")).toHaveCount(1);
  await chart.getByRole("link", { name: "Went through 49" }).focus();
  for (const [key, name] of [
    ["Tab", "Jul 14, 2026: 40"],
    ["ArrowRight", "Jul 15, 2026: 40"],
    ["ArrowUp", "Jul 15, 2026, With a finding: 30"],
    ["ArrowUp", "Jul 15, 2026, Went through: 10"],
  ]) {
    await page.keyboard.press(key);
    await expect(chart.getByRole("link", { name })).toBeFocused();
  }
  await page.keyboard.press("Enter");
  await expect(rowsListed(page)).toHaveCount(10);

  await page.goBack();
  await chart.getByRole("link", { name: "Jul 15, 2026, With a finding: 30" }).click();
  await expect(rowsListed(page)).toHaveCount(30);
});

test("a chosen period is set against the one before", async ({ page, team, signIn }) => {
  await badRelease(team);
  await signIn("support");
  await open(page, "/");
  await page.getByText("Dates", { exact: true }).click();
  await page.getByLabel("First day").fill("2026-07-15");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page).toHaveURL(at("/?from=2026-07-15&to=2026-07-15"));
  await expect(page.getByRole("link", { name: "With a finding: 75%", exact: true })).toBeVisible();
  await page.getByRole("link", { name: /With a finding, before: Up, ?from 2.5%/ }).click();
  await expect(rowsListed(page)).toHaveCount(1);

  await page.goto("/?from=1970-01-01&to=9998-12-31&currency=%00");
  await expect(page.getByRole("link", { name: "Changes: 80" })).toBeVisible();
  await page.goto("/?from=2026-08-01");
  await expect(page.getByText("No action in this period")).toBeVisible();
});

test("the findings of one action are one item, and its money opens its rows", async ({ page, team, signIn }) => {
  await shopWithStories(team);
  await signIn("finance");
  await open(page, "/");
  const work = page.locator("section", { has: page.getByRole("heading", { name: "Most harmful findings" }) });
  await expect(
    work.getByRole("listitem").filter({ hasText: "Also retried blindly and took effect after a timeout" }),
  ).toContainText(/Done more than once.*\$48\.00/);
  const money = page.getByRole("region", { name: "Money moved" });
  const [, sum, actions] = (await money.innerText()).match(/(\$[\d,.]+) in (\d+) actions/);
  await money.getByRole("link", { name: `Jul 15, 2026: ${sum}` }).click();
  await expect(rowsListed(page)).toHaveCount(Number(actions));
});
