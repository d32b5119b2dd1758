import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { refundCall, shopWithStories } from "../support/shop";
import { at, expect, expectAccessible, test } from "./fixtures";

const HEADLINE = "The $48.00 refund went through twice: $96.00 in all.";

const searchBox = (page) => page.getByRole("combobox", { name: "Search" });
const story = (page) => page.locator("section", { has: page.getByRole("heading", { name: "The story" }) });
const rows = (page) => page.locator("tbody tr");

/** The page's script has started once it follows the log. */
async function visit(page, path) {
  await Promise.all([page.waitForResponse("**/live"), page.goto(path)]);
}

async function record(team, events) {
  expect((await recordEvents(team.operator, events)).rejected).toEqual([]);
}

test.beforeEach(({ team }) => shopWithStories(team));

test("the double refund is reached from its job id and either refund id", async ({ page, signIn }) => {
  await signIn("support");
  for (const id of ["job_act_double-refund_1", "rf_double-refund_1", " #RF_double-refund_2"]) {
    await visit(page, "/actions");
    await page.keyboard.press("/");
    await page.keyboard.type(id);
    await expect(page.getByRole("option", { selected: true })).toContainText("Refund $48.00");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(HEADLINE);
  }
});

test("from its conversation, a stranger can tell what was asked, decided, tried and changed", async ({
  page,
  signIn,
}) => {
  await signIn("support");
  await visit(page, "/conversations");
  await searchBox(page).fill("conv_double-refund");
  await page.keyboard.press("Enter");
  const card = page.getByRole("article");
  await expect(card).toContainText("“Your refund is complete.”");
  await expect(card).toContainText("Your refund of $48.00 went through twice by mistake: $96.00 in all.");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Open the trace" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(HEADLINE);
  await expect(story(page).getByRole("listitem")).toContainText([
    "I was charged twice for one order.",
    "billing-support (version 3.2.0)",
    "approver-1, approved it",
    "Attempt 1 got no answer",
    "no status check and no idempotency key",
    "rf_double-refund_1 was confirmed",
  ]);
  await expect(page.getByText("2 refunds · $96.00")).toBeVisible();
  await expect(page.getByRole("link", { name: "Done more than once" })).toBeVisible();
  await expectAccessible(page);

  const attempt = story(page).getByRole("listitem").filter({ hasText: "Attempt 1 got" }).getByRole("button");
  await attempt.click();
  await expect(page.getByRole("dialog")).toContainText('"result": "timeout_unknown"');
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(attempt).toBeFocused();
});

test("a support user gets no unmasked address, in any page or response", async ({ page, team, signIn }) => {
  const [email, street, phone] = ["mia.garcia@example.com", "14 Alder Row", "+1 415 555 0142"];
  const ids = { conversation_id: "conv_mia", trace_id: "tr_mia" };
  const mail = {
    ...ids,
    tool: "mail",
    operation: "send",
    input: { to: email, subject: "Label", address: street, phone },
  };
  await record(team, [
    { ...ids, event_type: "message.recorded", role: "customer", text: `Write to ${email} or call ${phone}` },
    { ...mail, event_type: "action.proposed", action_id: "act_mia", customer_id: email, request: `Mail ${email}` },
    {
      ...mail,
      event_type: "tool.attempt.finished",
      action_id: "act_mia",
      result: "rejected",
      error: `${email} bounced`,
      output: { email },
    },
  ]);
  await gate.propose(await team.key(), { ...mail, action_id: "act_mia_gated" });
  const { token } = await signIn("support");

  const requests = [];
  page.on("request", (request) => /\/(live$|_+next)/.test(request.url()) || requests.push(request));
  for (const path of ["/actions?open=act_mia", "/conversations?open=conv_mia"]) {
    await visit(page, path);
    await expect(page.getByRole("dialog")).toContainText("[masked email]");
  }
  for (const path of [
    "/conversations/conv_mia",
    "/search?q=write",
    "/approvals?action=act_mia_gated",
    "/traces/tr_mia",
  ]) {
    await visit(page, path);
    await expect(page.getByRole("main")).toContainText("[masked email]");
  }
  await expect(page.getByRole("button", { name: /contact details|evidence/ })).toHaveCount(0);
  for (const raw of await story(page)
    .getByRole("button", { name: /Raw event/ })
    .all()) {
    await raw.click();
    await expect(page.getByRole("dialog")).toContainText("Envelope");
    await page.keyboard.press("Escape");
  }
  await searchBox(page).fill(email);
  await expect(page.getByRole("option", { name: /conv_mia/ })).toBeVisible();

  // Asked again, since the browser drops a body as soon as the page moves on.
  const bodies = await Promise.all(requests.map(async (request) => (await page.request.fetch(request)).text()));
  expect(bodies.filter((body) => body.includes("[masked email]")).length).toBeGreaterThan(8);

  for (const path of [
    "actions",
    "actions/act_mia",
    "traces",
    "traces/tr_mia",
    "conversations",
    "events",
    "lookup?q=write",
  ]) {
    const response = await page.request.get(`/api/v1/${path}`, { headers: { authorization: `Bearer ${token}` } });
    expect(response.status(), path).toBe(200);
    bodies.push(await response.text());
  }

  for (const secret of ["mia.garcia", street, "555 0142"])
    expect(bodies.filter((body) => body.includes(secret))).toEqual([]);
});

test("facets count, live in the URL, and rows open beside the list", async ({ page, signIn }) => {
  await signIn("support");
  await visit(page, "/actions");
  await expect(rows(page)).toHaveCount(19);
  await expectAccessible(page);
  await page.getByRole("checkbox", { name: "Denied 2" }).check();
  await expect(page).toHaveURL(at("/actions?state=denied"));
  await expect(rows(page)).toHaveCount(2);

  await rows(page)
    .first()
    .getByRole("button", { name: /Preview/ })
    .click();
  const sheet = page.getByRole("dialog");
  await expect(sheet).toContainText("act_denial-respected_1");
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await expect(sheet).toContainText("act_denied-then-credit_1");
  await page.reload();
  await expect(sheet).toContainText("Outside the returns window");
  await page.keyboard.press("Escape");
  await expect(
    rows(page)
      .last()
      .getByRole("button", { name: /Preview/ }),
  ).toBeFocused();

  await page.goBack();
  await expect(rows(page)).toHaveCount(19);
  await visit(page, "/conversations?state=pending");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await expect(rows(page)).toHaveCount(15);
  await expectAccessible(page);
});

test("rows hold still until the live switch is on, and a lost connection says so", async ({ page, team, signIn }) => {
  await signIn("support");
  const agent = await team.key(undefined, ["refunds:write"]);
  await gate.propose(agent, refundCall("pay_0", 4800));
  await visit(page, "/actions?state=awaiting_approval");

  await gate.propose(agent, refundCall("pay_1", 4800));
  await expect(page.getByRole("button", { name: "2 new events" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Approvals 2 waiting" })).toBeVisible();
  await expect(rows(page)).toHaveCount(1);

  await page.getByRole("switch", { name: "Live" }).click();
  await expect(rows(page)).toHaveCount(2);
  await gate.propose(agent, refundCall("pay_2", 4800));
  await expect(rows(page)).toHaveCount(3);

  await page.route("**/live", (route) => route.abort());
  await page.reload();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await page.unroute("**/live");
  await expect(page.getByText("Connection lost")).toBeHidden();
});

test("odd ids and markup stay text, in the dark and on a phone", async ({ page, team, signIn }) => {
  const id = "a/b 50%25?#é<i>";
  const ids = { conversation_id: `c ${id}`, trace_id: `t ${id}` };
  await record(team, [
    { ...ids, event_type: "message.recorded", role: "customer", text: `<img src=x> ${"W".repeat(300)}` },
    { ...ids, ...refundCall(id, 900), event_type: "tool.attempt.finished", action_id: id, result: "timeout_unknown" },
  ]);
  await signIn("approver");
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  async function expectFits() {
    await expect(page).toHaveTitle(/Deedbook/);
    await expect(page.getByRole("main")).toContainText("<img src=x>");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expectAccessible(page);
  }

  await visit(page, "/actions");
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("link", { name: "Conversations" }).click();
  await expectFits();
  await rows(page).first().getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Said and done" })).toBeVisible();
  await expectFits();
  await page.getByRole("link", { name: "Open the trace" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Nobody knows yet");
  await expectFits();

  await page.getByRole("radio", { name: "It happened" }).check();
  await page.getByLabel("How do you know?").fill("It is in the provider's dashboard");
  await page.getByRole("button", { name: "Record the outcome" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("got no answer at first, but went through");

  await visit(page, `/actions?${new URLSearchParams({ open: id })}`);
  await expect(page.getByRole("dialog")).toContainText("recorded that it did happen");
});
