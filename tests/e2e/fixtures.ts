import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { encode } from "next-auth/jwt";
import { sessionCookieName, startSession } from "@/lib/server/features/access/sessions";
import { keyring } from "@/lib/server/platform/keyring";
import { closeInstall, openInstall } from "@/lib/server/runtime/install";
import { withoutWorkspace, workspaceIn } from "@/lib/workspace-path";
import { newWorkspace } from "../support/people";

export { expect };

/** The cookie that signing in would give this person. */
export async function sessionCookie(person, proof = undefined) {
  const value = await encode({ token: { sub: await startSession(person.id, proof) }, secret: keyring().session });
  return { name: sessionCookieName(), value };
}

export const test = base.extend({
  /** The server's own install, opened in the test's process too, so that tests can call lib/server. */
  install: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      await openInstall();
      await use(undefined);
      await closeInstall();
    },
    { scope: "worker", auto: true },
  ],

  /** This test's own workspace: `{workspace, operator, person(), key()}`. */
  team: async ({ install: _ }, use) => use(await newWorkspace()),

  /** `await signIn("approver")` signs `page` in as a new member of `team`, or as a given one, and returns them. */
  signIn: async ({ team, context, baseURL }, use) =>
    use(async (who, options) => {
      const person = who.id ? who : await team.person(who, options);
      await context.addCookies([{ ...(await sessionCookie(person)), url: baseURL }]);
      return person;
    }),
});

/** For `toHaveURL` and `waitForURL`: this path and query, in whichever workspace. */
export const at = (path: string) => (url: URL) =>
  withoutWorkspace(url.pathname) + url.search === path && workspaceIn(url.pathname) !== undefined;

export async function expectAccessible(page) {
  // Next streams the title, so it may come after the page.
  await expect(page).toHaveTitle(/./);
  // What is still loading is dimmed, and would fail on contrast.
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await expect
    .poll(() => page.evaluate("document.getAnimations().filter((one) => one instanceof CSSTransition).length"))
    .toBe(0);
  // No page has a frame, so axe need not open a second tab to gather its results.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(", ")}`)).toEqual([]);
}

/** Opens a new sample workspace as the admin of an empty one would, and returns its name. */
export async function openSample(page) {
  await page.goto("/");
  await page.getByRole("button", { name: "Open the sample workspace" }).click();
  await expect(page.getByText("This is a sample")).toBeVisible({ timeout: 40_000 });
  return workspaceIn(new URL(page.url()).pathname);
}

/** Waits for the page's script too, since these pages are worked by key and checkbox. */
export async function open(page, path: string) {
  await page.goto(path);
  await page.waitForFunction(() =>
    Object.keys(document.querySelector("main h1") ?? {}).some((key) => key.startsWith("__reactProps")),
  );
}
