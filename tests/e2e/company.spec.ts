import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startIdentityProvider } from "../support/identity-provider";
import { AppNode } from "../support/node";
import { freePort, runCli } from "../support/processes";
import { startMailServer, startReceiver } from "../support/receivers";
import { at, expect, expectAccessible, test } from "./fixtures";

// One new install, set up as a company would: an identity provider, a mail server, and a receiver in its own network.

test.describe.configure({ mode: "serial" });

const PASSWORD = "correct horse battery";
const person = (login, groups, more = {}) => ({ email: `${login}@example.com`, email_verified: true, groups, ...more });
const accounts = {
  dana: person("dana", ["leads", "privacy"], { name: "Dana Example" }),
  eli: person("eli", ["sales"]),
  fay: person("fay", ["leads"]),
  unverified: person("ada", ["leads"], { email_verified: false }),
};
const ROLES = [
  { group: "leads", roles: ["support", "approver"], groups: ["refunds"] },
  { group: "privacy", roles: ["auditor"], grants: ["evidence"] },
];
const company = {};

test.beforeAll(async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const mail = await startMailServer();
  const env = {
    DEEDBOOK_HOME: mkdtempSync(join(tmpdir(), "deedbook-test-")),
    PORT: String(port),
    DEEDBOOK_PUBLIC_URL: url,
    ...(await startIdentityProvider(url, accounts)),
    DEEDBOOK_OIDC_NAME: "Example SSO",
    DEEDBOOK_OIDC_ROLES: JSON.stringify(ROLES),
    DEEDBOOK_SMTP_URL: mail.url,
    DEEDBOOK_MAIL_FROM: "deedbook@example.com",
    DEEDBOOK_ALLOW_PRIVATE: "127.0.0.1",
  };
  const cli = (line) => runCli([...line.split(" "), "--json"], env).then(({ json }) => json);
  Object.assign(company, { url, mail, cli, node: new AppNode(env) });
  await company.node.start();
});

test.afterAll(async () => {
  await company.node.stop();
  rmSync(company.node.env.DEEDBOOK_HOME, { recursive: true, force: true });
});

async function signInAs(page, login, address = `${company.url}/settings/account`) {
  await page.context().clearCookies();
  await page.goto(address);
  await page.getByRole("button", { name: "Continue with Example SSO" }).click();
  await page.locator("[name=login]").fill(login);
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.origin === company.url);
  return page.getByRole("main");
}

test("the printed link makes the first admin, who adds destinations", async ({ page }) => {
  await page.goto(/http\S+\/welcome\/\w+/.exec(company.node.process.output.stdout)[0]);
  await expectAccessible(page);
  await page.getByLabel("E-mail address").fill("ada@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByLabel("Make me an approver too").uncheck();
  await page.getByRole("button", { name: "Create account" }).click();
  await page.waitForURL(at("/"));
  expect((await company.cli("user list")).items).toMatchObject([
    { email: "ada@example.com", roles: ["admin"], grants: [] },
  ]);

  company.hook = await startReceiver();
  await page.goto(`${company.url}/settings/notifications`);
  for (const channel of ["E-mail", "Webhook"]) {
    await page.getByRole("button", { name: "Add a destination" }).click();
    await page.getByRole("radio", { name: channel, exact: true }).check();
    if (channel === "Webhook") await page.getByLabel("URL").fill(company.hook.url);
    await page.getByLabel("Name").fill(`Our ${channel}`);
    await page.getByLabel("Region", { exact: true }).fill("eu");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Add destination" }).click();
  }
  await expect(page.getByRole("dialog")).toContainText("whsec_");
  await page.getByRole("button", { name: "Done" }).click();

  company.hook.answers.push([500]);
  const card = page.getByRole("article", { name: "Our Webhook" });
  for (const result of ["It answered HTTP 500", "accepted"]) {
    await card.getByRole("button", { name: "Send a test" }).click();
    await expect(card).toContainText(result);
  }
  await expectAccessible(page);
});

test("groups give roles at each sign-in, and leaving them ends access and tokens", async ({ page, request }) => {
  await expect(await signInAs(page, "dana")).toContainText("support, approver, auditor, evidence");
  const { token } = await company.cli("token create dana@example.com");
  const status = async () =>
    (await request.get(`${company.url}/api/v1/actions`, { headers: { authorization: `Bearer ${token}` } })).status();

  accounts.dana.groups = ["privacy"];
  await expect((await signInAs(page, "dana")).getByText("auditor, evidence", { exact: true })).toBeVisible();
  expect(await status()).toBe(200);
  accounts.dana.groups = [];
  await expect(await signInAs(page, "dana")).toContainText("none of your groups has access");
  expect(await status()).toBe(401);
  accounts.dana.groups = ["leads"];
  await expect(await signInAs(page, "dana")).toContainText("support, approver");
});

test("no group, an unverified address and a disabled person are all kept out", async ({ page }) => {
  await expect(await signInAs(page, "eli")).toContainText("none of your groups has access");
  await expect(await signInAs(page, "unverified")).toContainText("no verified e-mail address");
  await expect(await signInAs(page, "fay")).toContainText("fay@example.com");
  await company.cli("user disable fay@example.com");
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("Sign in");
  await expect(await signInAs(page, "fay")).toContainText("none of your groups has access");
});

test("a request is mailed to the approver across a restart, and its link opens the card and decides nothing", async ({
  page,
  request,
}) => {
  const headers = { authorization: `Bearer ${(await company.cli("key create --can gate")).key}` };
  const data = { action_id: "act_1", tool: "launch_rocket", input: {} };
  await request.post(`${company.url}/api/v1/actions`, { headers, data });
  await company.node.stop();
  await company.node.start();

  await expect.poll(() => company.mail.mails.map(({ to }) => to), { timeout: 90_000 }).toContain("dana@example.com");
  const link = /http\S+/.exec(company.mail.mails[0].text)[0];
  await expect(await signInAs(page, "dana", link)).toContainText("launch_rocket");
  const action = await request.get(`${company.url}/api/v1/actions/act_1`, { headers }).then((reply) => reply.json());
  expect(action.state).toBe("awaiting_approval");
});
