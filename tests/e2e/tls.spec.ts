import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { withoutWorkspace } from "@/lib/workspace-path";
import { startIdentityProvider } from "../support/identity-provider";
import { AppNode } from "../support/node";
import { freePort, runCli } from "../support/processes";
import { startMailServer, startReceiver } from "../support/receivers";
import { makeCertificate, startProxy } from "../support/tls";
import { expect, test } from "./fixtures";

// One install with TLS on every side: nginx in front, and a mail server and a webhook's receiver behind.

test.describe.configure({ mode: "serial" });
test.use({ ignoreHTTPSErrors: true });

const PASSWORD = "correct horse battery";
const LOGIN = { user: "deedbook@example.com", password: "p@ss: w/rd#1" };
const site = {};

const smtpUrl = (scheme, { port }, password = LOGIN.password) =>
  `${scheme}://${encodeURIComponent(LOGIN.user)}:${encodeURIComponent(password)}@127.0.0.1:${port}`;

test.beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "deedbook-test-"));
  const [port, appPort] = [await freePort(), await freePort()];
  const url = `https://127.0.0.1:${port}`;
  const trusted = makeCertificate(folder, "trusted");
  const misnamed = makeCertificate(folder, "misnamed", "127.0.0.2");
  writeFileSync(join(folder, "authorities.pem"), Buffer.concat([trusted.tls.cert, misnamed.tls.cert]));
  const mail = await startMailServer({ tls: trusted.tls, login: LOGIN });
  const accounts = { dana: { email: "dana@example.com", email_verified: true, groups: ["leads"] } };
  const env = {
    DEEDBOOK_HOME: join(folder, "home"),
    PORT: String(appPort),
    DEEDBOOK_PUBLIC_URL: url,
    ...(await startIdentityProvider(url, accounts, "ES256")),
    DEEDBOOK_OIDC_ALGORITHM: "ES256",
    DEEDBOOK_OIDC_ROLES: JSON.stringify([{ group: "leads", roles: ["approver"] }]),
    DEEDBOOK_SMTP_URL: smtpUrl("smtp", mail),
    DEEDBOOK_MAIL_FROM: "deedbook@example.com",
    DEEDBOOK_ALLOW_PRIVATE: "127.0.0.1",
    NODE_EXTRA_CA_CERTS: join(folder, "authorities.pem"),
  };
  const cli = (line) => runCli([...line.split(" "), "--json"], env).then(({ json }) => json);
  Object.assign(site, { folder, url, mail, cli, trusted, misnamed, stranger: makeCertificate(folder, "stranger") });
  site.node = new AppNode(env);
  await site.node.start();
  site.nginx = await startProxy(folder, { port, appPort, ...trusted });
  site.key = (await cli("key create --can gate,record,read")).key;
});

test.afterAll(async () => {
  site.nginx?.child.kill();
  await Promise.all([site.nginx?.done, site.node?.stop()]);
  rmSync(site.folder, { recursive: true, force: true });
});

async function asAdmin(page, path) {
  await page.context().addCookies(site.cookies);
  await page.goto(site.url + path);
}

const callApi = (request, path, data) =>
  request.post(`${site.url}/api/v1${path}`, { headers: { authorization: `Bearer ${site.key}` }, data });

async function addDestination(page, channel, name, url) {
  await page.getByRole("button", { name: "Add a destination" }).click();
  await page.getByRole("radio", { name: channel, exact: true }).check();
  if (url) await page.getByLabel("URL").fill(url);
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByLabel("Region", { exact: true }).fill("eu");
  await page.getByRole("button", { name: "Add destination" }).click();
  if (!url) return;
  const secret = await page.getByText(/^whsec_/).textContent();
  await page.getByRole("button", { name: "Done" }).click();
  return secret;
}

async function expectTest(page, name, result) {
  const card = page.getByRole("article", { name });
  await card.getByRole("button", { name: "Send a test" }).click();
  await expect(card.locator("form").getByText(result)).toBeVisible();
}

test("behind nginx, the printed link, sign-out and a password all work, with a cookie for TLS alone", async ({
  page,
}) => {
  const reply = await page.goto(/https\S+\/welcome\/\w+/.exec(site.node.process.output.stdout)[0]);
  expect(reply.headers()).toMatchObject({
    server: expect.stringContaining("nginx"),
    "strict-transport-security": "max-age=31536000",
  });
  for (const [button, path] of [
    ["Create account", "/"],
    ["Sign in", "/settings/keys"],
  ]) {
    if (path !== "/") {
      await page.getByRole("banner").locator("[aria-haspopup=menu]").click();
      await page.getByRole("menuitem", { name: "Sign out" }).click();
      await page.waitForURL(`${site.url}/sign-in`);
      await page.goto(site.url + path);
    }
    await page.getByLabel("E-mail address").fill("ada@example.com");
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByRole("button", { name: button, exact: true }).click();
    await page.waitForURL(({ origin, pathname }) => origin === site.url && withoutWorkspace(pathname) === path);
  }
  site.cookies = await page.context().cookies();
  expect(site.cookies).toContainEqual(
    expect.objectContaining({ name: "__Host-deedbook.session", secure: true, httpOnly: true }),
  );
});

test("behind nginx, company sign-in takes an ES256 token, and a request arrives live and is approved", async ({
  page,
  request,
}) => {
  await page.goto(`${site.url}/approvals`);
  await page.getByRole("button", { name: /^Continue with/ }).click();
  await page.locator("[name=login]").fill("dana");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();

  // The second comes over the open stream for certain, and is far too small to fill a proxy's buffer.
  for (const tool of ["launch_rocket", "open_hatch"]) {
    await callApi(request, "/actions", { action_id: tool, tool, input: {} });
    await expect(page.getByRole("main")).toContainText(tool);
  }
  const headers = { authorization: `Bearer ${site.key}` };
  const waiting = request.get(`${site.url}/api/v1/actions/launch_rocket?wait=60`, { headers });
  await page.getByRole("button", { name: /^Approve/ }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Approve/ })
    .click();
  expect(await (await waiting).json()).toMatchObject({ state: "approved" });
});

test("behind nginx, a file of 40 MB is imported, and a batch of 9 MB is taken", async ({ page, request }) => {
  const said = (conversation_id, text) => ({ event_type: "message.recorded", conversation_id, role: "customer", text });
  const file = join(site.folder, "large.jsonl");
  const padded = (turn) => JSON.stringify(said("upload", `Turn ${turn}`)).padEnd(100_000);
  writeFileSync(file, Array.from({ length: 400 }, (_, turn) => padded(turn)).join("\n"));
  await asAdmin(page, "/connect?way=file");
  // A file chosen before the page's script has loaded starts nothing.
  await expect(async () => {
    await page.getByLabel("Choose files").setInputFiles(file);
    await expect(page.getByText("large.jsonl")).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(page.getByText("Imported 400 new events")).toBeVisible({ timeout: 40_000 });

  const batch = Buffer.from(JSON.stringify({ events: [said("batch", "Hello")] }).padEnd(9_000_000));
  const headers = { authorization: `Bearer ${site.key}`, "content-type": "application/json" };
  const reply = await request.post(`${site.url}/api/v1/events`, { headers, data: batch });
  expect(await reply.json()).toMatchObject({ accepted: 1 });
});

test("an HTTPS webhook is signed, and goes only to a certificate that is trusted and names its host", async ({
  page,
}) => {
  await asAdmin(page, "/settings/notifications");
  const receiver = await startReceiver(site.trusted.tls);
  const secret = await addDestination(page, "Webhook", "Trusted", receiver.url);
  await expectTest(page, "Trusted", "accepted");
  const [{ raw, headers }] = receiver.requests;
  expect(new Webhook(secret).verify(raw, headers)).toMatchObject({ type: "destination.tested" });

  for (const [name, cause] of [
    ["stranger", "is not trusted"],
    ["misnamed", "is for another name"],
  ]) {
    const { url, requests } = await startReceiver(site[name].tls);
    await addDestination(page, "Webhook", name, url);
    await expectTest(page, name, `Its certificate ${cause}`);
    expect(requests).toEqual([]);
  }
});

test("mail goes over STARTTLS or TLS with its password, which no untrusted server is given", async ({
  page,
  request,
}) => {
  test.slow();
  await asAdmin(page, "/settings/notifications");
  await addDestination(page, "E-mail", "Mail");
  await expect(page.getByRole("article", { name: "Mail" })).toBeVisible();
  await callApi(request, "/actions", { tool: "send_voucher", input: {} });
  await expect
    .poll(() => site.mail.mails.map(({ to, secure, user }) => [to, secure, user]).sort())
    .toEqual(["ada@example.com", "dana@example.com"].map((to) => [to, true, LOGIN.user]));
  expect(site.mail.mails[0].text).toContain(`${site.url}/`);

  const implicit = await startMailServer({ tls: { ...site.trusted.tls, secure: true }, login: LOGIN });
  const untrusted = await startMailServer({ tls: site.stranger.tls, login: LOGIN });
  for (const [url, result] of [
    [smtpUrl("smtps", implicit), "accepted"],
    [smtpUrl("smtp", site.mail, "a wrong one"), "refused the user name or password"],
    [smtpUrl("smtp", untrusted), "Its certificate is not trusted"],
  ]) {
    await site.node.stop();
    site.node.env.DEEDBOOK_SMTP_URL = url;
    await site.node.start();
    await page.reload();
    await expectTest(page, "Mail", result);
  }
  expect(implicit.mails).toMatchObject([{ to: "ada@example.com", secure: true }]);
  expect(untrusted.logins).toEqual([]);
});
