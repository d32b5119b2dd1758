import { sql } from "@/db/client";
import { routeHandlers, serverActions } from "./everyone/discover";
import { makeWorld } from "./everyone/world";
import { test as base, expect, sessionCookie } from "./fixtures";
import { alertOn, reach, send, typedIn } from "./forms/drive";
import { FORMS, NOT_DRIVEN, REFUSED } from "./forms/table";

// Each form is filled in, and sent with the network cut. A colleague then gets there first, and it is sent again.
// A form that is added fails here until forms/table.ts says how to reach it.

/** Tells the request of this very form from any other. */
function requestOf(name: string) {
  if (name.startsWith("POST "))
    return (request) => new URL(request.url()).pathname.endsWith(name.slice("POST ".length));
  const { id } = serverActions().get(name);
  return (request) => request.headers()["next-action"] === id;
}

/** Two browsers serve all the forms, so that each loads the pages' scripts once. */
const test = base.extend({
  browsers: [
    async ({ browser }, use) => {
      const both = [await browser.newContext(), await browser.newContext()];
      // With no live stream, a tab hears of no change.
      for (const context of both)
        await context.addInitScript("window.EventSource = class extends EventTarget { close() {} }");
      await use(both);
      for (const context of both) await context.close();
    },
    { scope: "worker" },
  ],
  /** Opens a tab for each of two people, in a session that every workspace lets in. */
  tabsFor: async ({ browsers, baseURL }, use) => {
    await use((...people) =>
      Promise.all(
        browsers.map(async (context, place) => {
          await context.clearCookies();
          await context.addCookies([{ ...(await sessionCookie(people[place], "company")), url: baseURL }]);
          return context.newPage();
        }),
      ),
    );
    for (const page of browsers.flatMap((context) => context.pages())) await page.close();
  },
});

const eventsBy = async ({ workspace, id }) =>
  (await sql()`select from events where workspace_id = ${workspace.id} and envelope::json ->> 'by' = ${id}`).length;

async function sendAndSettle(page, submit, isIts) {
  await (await send(page, submit, isIts)).response();
  await expect(page.locator("[type=submit][aria-busy=true]")).toHaveCount(0);
}

test("every form is known", () => {
  const found = [...serverActions().keys(), ...routeHandlers().filter((name) => !name.startsWith("GET "))];
  expect(found.sort()).toEqual([...Object.keys(FORMS), ...Object.keys(NOT_DRIVEN)].sort());
});

for (const [name, { as, stale, describe }] of Object.entries(FORMS)) {
  test(`${name}: keeps its text offline, and is ${stale} from a stale tab`, async ({ tabsFor }) => {
    const world = await makeWorld();
    const [author, colleague] = [await world.team.person(as), await world.team.person(as)];
    const form = await describe(world, author, colleague);
    const isIts = requestOf(name);
    const [page, theirs] = await tabsFor(author, colleague);
    const submit = await reach(page, form, "What I typed");
    const typed = await typedIn(page);

    await page.context().setOffline(true);
    await send(page, submit, isIts);
    await expect(alertOn(page)).toBeInViewport();
    expect(await typedIn(page)).toEqual(typed);
    await page.context().setOffline(false);

    if (form.meanwhile) await form.meanwhile();
    else {
      const theirSubmit = await reach(theirs, { ...form, values: form.theirs ?? form.values }, "What they typed");
      await sendAndSettle(theirs, theirSubmit, isIts);
      await expect(theirs.locator("form [role=alert]")).toHaveText([]);
    }

    const before = await eventsBy(author);
    await sendAndSettle(page, submit, isIts);
    if (stale !== REFUSED) return await expect(page.locator("form [role=alert]")).toHaveText([]);
    await expect(alertOn(page)).toBeInViewport();
    await expect(alertOn(page)).not.toContainText(/offline|did not answer|failed on the server/);
    expect(await typedIn(page)).toEqual(typed);
    expect(await eventsBy(author)).toBe(before);
  });
}
