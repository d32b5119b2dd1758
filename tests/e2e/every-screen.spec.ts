import { aliasOf } from "@/lib/domain/envelope";
import { addMonths } from "@/lib/domain/ledger/months";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { addUser } from "@/lib/server/features/access/members";
import { closeMonth } from "@/lib/server/features/finance/close";
import { listRuns } from "@/lib/server/features/finance/runs";
import { listFindings } from "@/lib/server/features/findings/list";
import { listIncidents } from "@/lib/server/features/incidents/incident";
import { erase } from "@/lib/server/features/privacy/erase";
import { operator } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { withoutWorkspace } from "@/lib/workspace-path";
import { pages } from "./everyone/discover";
import { expect, expectAccessible, openSample, test } from "./fixtures";

const LOOKS = {
  "a light desktop": { viewport: { width: 1360, height: 860 }, colorScheme: "light" },
  "a dark phone": { viewport: { width: 390, height: 800 }, colorScheme: "dark", hasTouch: true },
};

/** They only lead to another page. */
const REDIRECTS = ["/settings"];

/** Links and forms that have lost their workspace. */
const BARE_LINKS = `:is(a[href^="/"], form[action^="/"]):not([href^="/w/"], [action^="/w/"], [href^="/second-factor"], [href^="/sign-in"], [href^="/api/"])`;

/** The address of each page that needs an id or a query. A new page with an id fails the test until it is here. */
async function addressesIn(workspace) {
  const command = operator(workspace);
  const [duplicate] = (await listFindings(command, { kind: "duplicate_effect", status: "open" })).items;
  const [run] = await listRuns(command);
  const { erasure_id } = await erase(command, { who: "cus_2190", reason: "Ticket 4411" });
  const { signInUrl } = await addUser(command, { email: `new@${workspace.name}.example.com`, roles: ["support"] });
  const [incident] = (await listIncidents(command, { status: "open" })).items;
  const month = run.toDay.slice(0, 7);
  const closed = addMonths(month, -3);
  await closeMonth(command, closed);
  return {
    "/agents/[name]": "/agents/support-agent",
    "/audit/erasures/[id]": `/audit/erasures/${erasure_id}`,
    "/conversations/[id]": `/conversations/${duplicate.action.conversationId}`,
    "/customers/[id]": `/customers/${duplicate.action.customer.alias}`,
    "/targets/[id]": `/targets/${aliasOf(keysOf(workspace).id("10492"))}`,
    "/finance/cases/[id]": `/finance/cases/${duplicate.id}`,
    "/finance/close": `/finance/close?month=${month}`,
    "/finance/closes/[month]": `/finance/closes/${closed}`,
    "/finance/ledger": `/finance/ledger?month=${month}`,
    "/finance/report": `/finance/report?month=${month}`,
    "/finance/runs/[id]": `/finance/runs/${run.id}`,
    "/findings/[id]": `/findings/${duplicate.id}`,
    "/incidents/[id]": `/incidents/${incident.id}`,
    "/incidents/[id]/report": `/incidents/${incident.id}/report`,
    "/incidents/new": `/incidents/new?trace=${duplicate.action.actionId}`,
    "/questions/[id]": "/questions/unknown-rate?split=true",
    "/search": "/search?q=10492",
    "/second-factor": `/second-factor?next=/w/${workspace.name}/settings/account`,
    "/tools/entry": "/tools/entry?tool=payments&operation=create_refund",
    "/tools/limit": "/tools/limit?id=repeated-on-target",
    "/traces/[id]": `/traces/${duplicate.action.actionId}`,
    "/welcome/[link]": new URL(signInUrl).pathname,
  };
}

for (const [look, options] of Object.entries(LOOKS)) {
  test.describe(look, () => {
    test.use({ ...options, reducedMotion: "reduce" });

    test("every page of the sample is accessible, fits, and logs no error", async ({ page, signIn }) => {
      test.slow();
      await signIn("admin");
      const addresses = await addressesIn(await findWorkspace(await openSample(page)));
      const errors = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      // Chromium logs no violation that a script catches, such as a library's probe for eval.
      await page.addInitScript(
        `addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective))`,
      );
      page.on("pageerror", (error) => errors.push(error.message));

      const paths = pages().map((route) => route.replace("GET ", ""));
      for (const path of paths.filter((one) => !REDIRECTS.includes(one) && one !== "/sign-in").concat("/sign-in")) {
        await test.step(path, async () => {
          if (path === "/sign-in") await page.context().clearCookies();
          const address = addresses[path] ?? path;
          expect((await page.goto(address)).status()).toBe(200);
          await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
          expect(withoutWorkspace(new URL(page.url()).pathname)).toBe(address.split("?")[0]);
          await expect(page.locator(BARE_LINKS)).toHaveCount(0);
          if (path === "/") await expect(page.locator(".recharts-surface")).toHaveCount(3);
          await expectAccessible(page);
          expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(options.viewport.width);
          expect(errors).toEqual([]);
        });
      }
    });
  });
}
