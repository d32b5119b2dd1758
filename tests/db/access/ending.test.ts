import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { recordEvents } from "@/lib/server/core/record/record";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createToken } from "@/lib/server/features/access/credentials";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addMember, addUser, disableMember } from "@/lib/server/features/access/members";
import { TRIES } from "@/lib/server/features/access/rate-limit";
import { listMembers, staffNames } from "@/lib/server/features/access/roster";
import { startSession } from "@/lib/server/features/access/sessions";
import { changePassword, signInWithPassword } from "@/lib/server/features/access/sign-in";
import { signInWithSso } from "@/lib/server/features/access/sso";
import { ssoSettings } from "@/lib/server/features/access/sso-settings";
import { previewErasure } from "@/lib/server/features/privacy/preview";
import { confirmChange } from "@/lib/server/features/two-person/decide";
import { requestErasure } from "@/lib/server/features/two-person/kinds/erasure";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { changeAccess } from "@/lib/server/features/two-person/kinds/self-grant";
import { pendingChanges } from "@/lib/server/features/two-person/requests";
import { operator } from "@/lib/server/platform/caller";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { ADDRESS, newEmail, openLink, opens, PASSWORD, refused, withPassword } from "./support";

await openTestInstall();

beforeEach(() => sql()`delete from sign_in_tries`);

const memberOf = async (team, email) => (await listMembers(team.operator)).find((one) => one.email === email);

describe("disabling", () => {
  test("restoring a member revives no session, and their other workspace stays open throughout", async () => {
    const [ours, theirs] = [await newWorkspace(), await newWorkspace()];
    const { email, sessionId } = await withPassword(ours);
    await addUser(theirs.operator, { email, roles: ["support"] });
    await disableMember(ours.operator, email);
    await addUser(ours.operator, { email, roles: ["approver"] });
    expect(await opens(sessionId)).toEqual([theirs.workspace.name]);
    const again = await signInWithPassword({ email, password: PASSWORD }, ADDRESS);
    expect(await opens(again.sessionId)).toEqual([ours.workspace.name, theirs.workspace.name]);
  });

  async function adminWithSample() {
    const team = await newWorkspace();
    const admin = await withPassword(team, ["admin"]);
    const sample = operator(await createWorkspace(`sample-of-${team.workspace.name}`, { sample: true }), "system");
    await addMember(sample, admin.id, { roles: ["admin"] });
    return { team, admin, sample, token: (await createToken(sample, admin)).token };
  }

  test("the last real workspace takes the sample with it, until it is given again", async () => {
    const { team, admin, sample, token } = await adminWithSample();
    await disableMember(team.operator, admin.email);
    expect(await opens(admin.sessionId)).toEqual([]);
    await refused(authenticate(token), "unauthorized");
    await refused(signInWithPassword({ email: admin.email, password: PASSWORD }, ADDRESS), "no_workspace");

    await addUser(team.operator, { email: admin.email, roles: ["admin"] });
    const { sessionId } = await signInWithPassword({ email: admin.email, password: PASSWORD }, ADDRESS);
    await addMember(sample, admin.id, { roles: ["admin"] });
    expect(await opens(sessionId)).toEqual([team.workspace.name, sample.workspace.name]);
    expect(await opens(admin.sessionId)).toEqual([]);
  });

  test("the upgrade closes the sample of someone who was disabled before it, and nobody else's", async () => {
    const [gone, stays] = [await adminWithSample(), await adminWithSample()];
    await sql()`update members set disabled_at = now() where workspace_id = ${gone.team.workspace.id}`;
    const migration = readFileSync("db/migrations/0003_second_factor_and_ends_of_access.sql", "utf8");
    await sql().unsafe(migration.split("--> statement-breakpoint").at(-1));
    expect(await opens(gone.admin.sessionId)).toEqual([]);
    await refused(authenticate(gone.token), "unauthorized");
    expect(await opens(stays.admin.sessionId)).toHaveLength(2);
    await authenticate(stays.token);
  });

  test.each([
    ["disabled", (by, { email }) => disableMember(by, email)],
    ["demoted", (by, { email }) => changeAccess(by, { email, roles: ["support"] })],
  ])("the requests and links of an admin who is %s end for good", async (_how, end) => {
    const team = await newWorkspace();
    const [leaver, second] = [await team.person("admin"), await team.person("admin")];
    await setRetention(leaver, { evidence_days: 1, detail_days: 1 }, "Before I go");
    const kept = await createSignInLink(leaver, (await team.person("approver")).email);
    const [{ id }] = await pendingChanges(second);

    await end(second, leaver);
    await refused(openLink(kept), "link_spent");
    await refused(confirmChange(second, id), "not_found");
    await addUser(team.operator, { email: leaver.email, roles: ["admin"] });
    expect(await pendingChanges(second)).toEqual([]);
  });

  test("an erasure that a disabled admin had asked for erases nothing", async () => {
    const team = await newWorkspace();
    const [leaver, second] = [await team.person("admin"), await team.person("admin")];
    await recordEvents(team.operator, [
      { event_type: "message.recorded", conversation_id: "c", customer_id: "cus_1", role: "customer", text: "Hello" },
    ]);
    const { id } = await requestErasure(leaver, { who: "cus_1", reason: "Ticket 4411" });
    await disableMember(second, leaver.email);
    await refused(confirmChange(second, id), "not_found");
    expect((await previewErasure(second, { who: "cus_1" })).counts.conversations).toBe(1);
  });
});

describe("a new password", () => {
  test("ends links and tokens in every workspace, and keeps an invitation that needs the password", async () => {
    const [ours, theirs, third] = [await newWorkspace(), await newWorkspace(), await newWorkspace()];
    const dana = await withPassword(ours);
    const link = (await addUser(theirs.operator, { email: dana.email, roles: ["support"] })).signInUrl;
    const invitation = (await addUser(await third.person("admin"), { email: dana.email, roles: ["support"] }))
      .signInUrl;
    const tokens = [await createToken(ours.operator, dana), await createToken(theirs.operator, dana)];

    await changePassword(dana.caller, { current: PASSWORD, next: "another long one" }, ADDRESS);
    await refused(openLink(link), "link_spent");
    for (const { token } of tokens) await refused(authenticate(token), "unauthorized");
    await refused(openLink(invitation), "wrong_password");
    expect(await opens((await openLink(invitation, { password: "another long one" })).sessionId)).toHaveLength(3);
  });

  test("set by a link ends tokens too, though a first password does not", async () => {
    const team = await newWorkspace();
    const { email, signInUrl } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    const { token } = await createToken(team.operator, { email });
    await openLink(signInUrl);
    await authenticate(token);
    await openLink(await createSignInLink(team.operator, email));
    await refused(authenticate(token), "unauthorized");
  });

  test("set by a link lifts a lockout, wherever it was earned", async () => {
    const team = await newWorkspace();
    const { email } = await withPassword(team);
    const from = (password) => signInWithPassword({ email, password }, "192.0.2.9");
    await Promise.allSettled(Array.from({ length: TRIES.pair }, () => from("a wrong guess")));
    await refused(from(PASSWORD), "too_many_tries");
    await openLink(await createSignInLink(team.operator, email), { password: "another long one" });
    await from("another long one");
  });
});

describe("changing members", () => {
  test("swapping one's own admin role is one request, which changes nothing until it is confirmed", async () => {
    const team = await newWorkspace();
    const [admin, second] = [await team.person("admin"), await team.person("admin")];
    expect(await changeAccess(admin, { email: admin.email, roles: ["finance"], reason: "New job" })).toBe("requested");
    expect((await authenticate(admin.token)).holds).toEqual(["admin"]);
    const [{ id, summary }] = await pendingChanges(second);
    expect(summary).toBe("Give themselves finance, in place of admin");
    await confirmChange(second, id);
    expect((await authenticate(admin.token)).holds).toEqual(["finance"]);
  });

  test("an admin who has never signed in is neither the one who stays nor the second person", async () => {
    const team = await newWorkspace();
    const admin = await team.person(["admin", "support"]);
    await addUser(team.operator, { email: newEmail(), roles: ["admin"] });
    await refused(changeAccess(admin, { email: admin.email, roles: ["support"] }), "last_admin");
    await refused(changeAccess(admin, { email: admin.email, roles: ["finance"], reason: "Why" }), "no_second_admin");
  });

  test("a form opened before a colleague's change is refused, and says who changed what", async () => {
    const team = await newWorkspace();
    const [one, other] = [await team.person("admin"), await team.person("admin")];
    const { email } = await team.person(["approver", "finance", "evidence"]);
    const seen = await memberOf(team, email);
    await changeAccess(one, { email, roles: ["approver"], basedOn: seen.version });
    await expect(changeAccess(other, { ...seen, groups: ["night"], basedOn: seen.version })).rejects.toMatchObject({
      code: "changed_meanwhile",
      message: `${email} now has approver.`,
      extra: { changed_by: one.id },
    });
    expect(await memberOf(team, email)).toMatchObject({ roles: ["approver"], grants: [], groups: [] });
  });

  test("an invitation whose link has expired says so, until a new link is made", async () => {
    const team = await newWorkspace();
    const { email } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    await sql()`update sign_in_links set expires_at = now() - interval '1 second'`;
    expect((await memberOf(team, email)).status).toBe("expired");
    await createSignInLink(team.operator, email);
    expect((await memberOf(team, email)).status).toBe("invited");
  });
});

test("a name that could be another's is followed by its address", async () => {
  const team = await newWorkspace();
  const people = [];
  for (const name of ["Dana Lee", "dana  lee", "The operator", "ravi@example.com", "Ravi"]) {
    people.push({ name, ...(await team.person("support", { name })) });
  }
  const ids = people.map(({ id }) => id);
  const namesOf = async (options) =>
    staffNames(team.workspace, ids, options).then((all) => ids.map((id) => all.get(id)));
  const exact = people.map(({ name, email }) => `${name} (${email})`);
  expect(await namesOf()).toEqual([...exact.slice(0, 4), "Ravi"]);
  expect(await namesOf({ exact: true })).toEqual(exact);
});

describe("company sign-in", () => {
  const settingsFor = ({ workspace }) =>
    ssoSettings({
      DEEDBOOK_OIDC_ISSUER: "https://login.example.com",
      DEEDBOOK_OIDC_CLIENT_ID: "id",
      DEEDBOOK_OIDC_CLIENT_SECRET: "secret",
      DEEDBOOK_OIDC_ROLES: JSON.stringify([{ group: "leads", roles: ["approver"], workspace: workspace.name }]),
    });
  const claimsOf = (email) => ({ sub: email, email, email_verified: true });
  const TOO_MANY = { _claim_names: { groups: "src1" }, _claim_sources: { src1: { endpoint: "https://example.com" } } };

  test("groups that the provider withholds open nothing and end nothing", async () => {
    const team = await newWorkspace();
    const [settings, claims] = [settingsFor(team), claimsOf(newEmail())];
    await refused(signInWithSso(settings, { ...claims, ...TOO_MANY }), "groups_withheld");
    await signInWithSso(settings, { ...claims, groups: ["leads"] });
    const { token } = await createToken(team.operator, claims);
    await refused(signInWithSso(settings, { ...claims, ...TOO_MANY }), "groups_withheld");
    expect((await authenticate(token)).holds).toEqual(["approver"]);
  });

  test("someone whom an admin added needs no groups", async () => {
    const team = await newWorkspace();
    const { email } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    const { sessionId } = await signInWithSso(settingsFor(team), { ...claimsOf(email), ...TOO_MANY });
    expect(await opens(sessionId)).toEqual([team.workspace.name]);
  });

  test("the first sign-in ends what an admin won by setting the account's password", async () => {
    const team = await newWorkspace();
    const { id, email, signInUrl } = await addUser(await team.person("admin"), {
      email: newEmail(),
      roles: ["support"],
    });
    await openLink(signInUrl);
    const [{ token }, session] = [await createToken(team.operator, { email }), await startSession(id)];
    await signInWithSso(settingsFor(team), claimsOf(email));
    await refused(authenticate(token), "unauthorized");
    expect(await opens(session)).toEqual([]);
  });
});
