import { beforeEach, expect, test, vi } from "vitest";
import { sql } from "@/db/client";
import { getAction } from "@/lib/server/core/gate";
import { eventsAfter } from "@/lib/server/core/log/read";
import { disableMember } from "@/lib/server/features/access/members";
import { testDestination } from "@/lib/server/features/notifications/status";
import { pause, resume } from "@/lib/server/features/pauses/pauses";
import { erase } from "@/lib/server/features/privacy/erase";
import { openTestInstall } from "../../support/install";
import { startMailServer } from "../../support/receivers";
import { shop } from "./shop";

await openTestInstall();
const { url, mails } = await startMailServer();

beforeEach(() => {
  mails.length = 0;
  vi.stubEnv("DEEDBOOK_SMTP_URL", url);
  vi.stubEnv("DEEDBOOK_MAIL_FROM", "Deedbook <deedbook@example.com>");
});

const takeMail = () =>
  mails
    .splice(0)
    .map(({ to }) => to)
    .sort();
const addresses = (...people) => people.map(({ email }) => email).sort();
const reachEscalation = ({ workspace }) =>
  sql()`update escalations set due_at = now() - interval '1 second' where workspace_id = ${workspace.id}`;

test("a request goes to its group, and to the admins too once nobody has answered", async () => {
  const team = await shop({ group: "refunds", escalate_after_s: 600 });
  const [dana] = [await team.person("approver", { groups: ["refunds"] }), await team.person("approver")];
  const [admin] = [await team.person("admin"), await team.person("support", { groups: ["refunds"] })];
  await team.add({ channel: "email" });
  const own = await team.receiver({ channel: "slack", group: "refunds" });
  const general = await team.receiver({ channel: "slack" });
  const other = await team.receiver({ channel: "slack", group: "legal" });
  const [unanswered, answered] = [await team.ask(), await team.ask()];
  await team.round();
  expect(mails[0].text).toContain("Subject: Approval needed: Refund $48.00 to payment pay_1");
  expect(mails[0].text).toMatch(new RegExp(`/w/${team.workspace.name}/approvals\\?action=%7E[\\w-]+`));
  expect(takeMail()).toEqual(addresses(dana, dana));
  expect([own, general].map(({ requests }) => requests.length)).toEqual([2, 0]);
  const [{ wait }] = await sql()`select extract(epoch from min(due_at) - now())::int as wait from escalations`;
  expect(wait).toBeGreaterThan(500);
  expect(wait).toBeLessThanOrEqual(600);

  await team.answer(dana, answered);
  await reachEscalation(team);
  await team.round();
  await team.later();
  expect(takeMail()).toEqual(addresses(dana, admin));
  expect(general.requests.map(({ body }) => body.text)).toEqual([
    "Still waiting for approval: Refund $48.00 to payment pay_1",
  ]);
  expect(other.requests).toEqual([]);
  const log = await eventsAfter(team.workspace, -1, 100);
  expect(log.filter(({ envelope }) => envelope.event_type === "approval.escalated")).toHaveLength(1);
  expect((await getAction(team.agent, unanswered.action_id)).state).toBe("awaiting_approval");
});

test("a request for an empty group is told to the admins, and once it escalates to the group above", async () => {
  const team = await shop({ group: "refunds", escalate_to: "leads" });
  const [admin, lead] = [await team.person("admin"), await team.person("approver", { groups: ["leads"] })];
  await team.person("approver");
  await team.add({ channel: "email" });
  await team.ask();
  await team.round();
  expect(mails[0].text).toContain("An admin must add an approver to: refunds");
  expect(takeMail()).toEqual(addresses(admin));
  await reachEscalation(team);
  await team.round();
  await team.later();
  expect(takeMail()).toEqual(addresses(admin, lead));
});

test("approvers and admins hear of a pause, and of its end", async () => {
  const team = await shop({});
  const [admin, dana] = [await team.person("admin"), await team.person("approver"), await team.person("support")];
  await team.add({ channel: "email" });
  await resume(dana, (await pause(dana, { agent: "billing", reason: "It loops" })).id);
  await team.round();
  const subjects = new Set(mails.map(({ text }) => /Subject: (.*)/.exec(text)[1].trim()));
  expect(subjects).toEqual(new Set(["Paused: all changes by billing", "Resumed: all changes by billing"]));
  expect(takeMail()).toEqual(addresses(admin, admin, dana, dana));
});

test("with no group, all who could decide are asked: not the requester, nor anyone disabled", async () => {
  const team = await shop({});
  const [dana, requester, former] = [
    await team.person("approver"),
    await team.person("approver"),
    await team.person("approver"),
  ];
  await disableMember(team.operator, former.email);
  await team.add({ channel: "email" });
  await team.ask({ on_behalf_of: requester.email });
  await team.round();
  expect(takeMail()).toEqual(addresses(dana));
});

test("a refused mailbox fails alone and at once, and the others are later told to delete their copy", async () => {
  const team = await shop();
  await team.add({ channel: "email", recipients: ["gone@example.com", "desk@example.com"] });
  const asked = await team.ask();
  await team.round();
  const sent = Object.fromEntries((await team.deliveries()).map((delivery) => [delivery.recipient, delivery]));
  expect(sent["gone@example.com"]).toMatchObject({ status: "failed", problem: "The mail server answered 550." });
  expect(mails[0].text).toContain(sent["desk@example.com"].id);

  await team.answer(await team.person("approver"), asked, "denied");
  await erase(team.operator, { who: "conv_1", reason: "She asked" });
  await team.round();
  expect(mails[1].text).toContain("Subject: Deletion notice");
  expect(mails[1].text).toContain(sent["desk@example.com"].id);
});

test("the mail password is not sent to a server that offers no encryption", async () => {
  const team = await shop();
  const { id } = await team.add({ channel: "email", recipients: ["desk@example.com"] });
  vi.stubEnv("DEEDBOOK_SMTP_URL", url.replace("//", "//deedbook:pass@"));
  await expect(testDestination(team.operator, id)).rejects.toThrow("no encryption");
  vi.stubEnv("DEEDBOOK_SMTP_URL", `${url.replace("//", "//deedbook:pass@")}?requireTLS=false`);
  await testDestination(team.operator, id);
  expect(takeMail()).toEqual(["desk@example.com"]);
});
