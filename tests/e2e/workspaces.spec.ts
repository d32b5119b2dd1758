import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { listCredentials } from "@/lib/server/features/access/credentials";
import { addMember, disableMember } from "@/lib/server/features/access/members";
import { newWorkspace } from "../support/people";
import { test as base, expect, expectAccessible, open } from "./fixtures";

const test = base.extend({
  /** A second workspace of the signed-in person, which is not their first. Both have a conversation `talk`. */
  other: async ({ team, signIn }, use) => {
    const person = await signIn(["admin", "approver"]);
    const other = await newWorkspace();
    await addMember(other.operator, person.id, { roles: ["admin", "approver"] });
    for (const { operator, workspace } of [team, other]) {
      const said = { event_type: "message.recorded", role: "customer", text: `Said in ${workspace.name}` };
      await recordEvents(operator, [{ ...said, conversation_id: "talk" }]);
    }
    await use({ ...other, member: person });
  },
});

const pathIn = ({ workspace }, path = "") => `/w/${workspace.name}${path}`;
const navLink = (page, name) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name });
const expectSaidIn = (page, { workspace }) => expect(page.getByRole("main")).toContainText(`Said in ${workspace.name}`);

test("two windows each keep to their own workspace, in links, search, previews and live updates", async ({
  page,
  context,
  team,
  other,
}) => {
  await open(page, pathIn(team, "/actions"));
  const second = await context.newPage();
  await open(second, pathIn(other, "/actions"));

  await propose(await other.key(), { tool: "launch_rocket", input: {} });
  await expect(navLink(second, "Approvals")).toHaveText("Approvals1 waiting");
  await expect(navLink(page, "Approvals")).toHaveText("Approvals");

  for (const [window, own] of [
    [page, team],
    [second, other],
  ]) {
    await navLink(window, "Conversations").click();
    await expect(window).toHaveURL(pathIn(own, "/conversations"));
    await expectSaidIn(window, own);
    await window.keyboard.press("/");
    await window.keyboard.type("said");
    await window.getByRole("option", { name: `Said in ${own.workspace.name}` }).click();
    await expect(window).toHaveURL(({ pathname }) => pathname === pathIn(own, "/conversations/talk"));
  }
  await page.reload();
  await expectSaidIn(page, team);
});

test("a dialog that was left open makes its key in its own workspace", async ({ page, context, team, other }) => {
  await open(page, pathIn(team, "/settings/keys"));
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("Left open");
  await open(await context.newPage(), pathIn(other));

  await page.getByRole("button", { name: "Make key" }).click();
  await expect(page.getByText(/^dbk_/)).toBeVisible();
  const keysOf = async ({ operator }) => (await listCredentials(operator, "key")).map(({ name }) => name);
  expect([await keysOf(team), await keysOf(other)]).toEqual([["Left open"], []]);
});

test("a form whose author has been removed is refused, and does not fall to their other workspace", async ({
  page,
  team,
  other,
}) => {
  await open(page, pathIn(other, "/settings/keys"));
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("Too late");
  await other.person("admin");
  await disableMember(other.operator, other.member.email);

  await page.getByRole("button", { name: "Make key" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("You are not a member of this workspace.");
  expect([await listCredentials(team.operator, "key"), await listCredentials(other.operator, "key")]).toEqual([[], []]);
});

test("a shared link, a ?workspace= link and a bare path each open the right workspace", async ({
  page,
  team,
  other,
}) => {
  const talk = "/conversations/talk";
  for (const [link, opened] of [
    [talk, team],
    [pathIn(other, talk), other],
    [talk, other],
    [`${talk}?workspace=${team.workspace.name}`, team],
    [pathIn(team, `${talk}?workspace=${other.workspace.name}`), other],
  ]) {
    await page.goto("about:blank");
    await page.goto(`${link}#main`);
    await expect(page).toHaveURL(pathIn(opened, `${talk}#main`));
    await expectSaidIn(page, opened);
  }
  expect((await page.goto(pathIn(team, "/no/such/page"))).status()).toBe(404);
  await expect(navLink(page, "Actions")).toHaveAttribute("href", pathIn(team, "/actions"));
  expect((await page.goto("/api/none")).status()).toBe(404);
});

test("a link to a workspace that one is not in says so, and the same if there is no such workspace", async ({
  page,
  team,
  signIn,
}) => {
  await signIn("support");
  const { workspace } = await newWorkspace();
  const answers = [];
  for (const name of [workspace.name, "test-nonesuch"]) {
    const response = await page.goto(`/approvals?workspace=${name}`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("You are not in this workspace");
    answers.push([response.status(), await page.title(), await page.locator("body").innerText()]);
  }
  expect(answers[0]).toEqual([404, ...answers[1].slice(1)]);
  expect(answers[1][0]).toBe(404);
  await expectAccessible(page);

  // The link is not remembered as a place to go back to.
  await page.goto("/");
  await expect(page).toHaveURL(pathIn(team));
});
