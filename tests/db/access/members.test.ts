import { beforeEach, describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { propose } from "@/lib/server/core/gate";
import { eventsAfter } from "@/lib/server/core/log/read";
import { ensureDefaultWorkspace } from "@/lib/server/core/workspaces";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createKey, createToken, listCredentials, revokeCredential } from "@/lib/server/features/access/credentials";
import { firstUserLink } from "@/lib/server/features/access/first-user";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addUser, disableMember } from "@/lib/server/features/access/members";
import { TRIES } from "@/lib/server/features/access/rate-limit";
import { listMembers, staffNames } from "@/lib/server/features/access/roster";
import { endSession, readSession, startSession } from "@/lib/server/features/access/sessions";
import { changePassword, signInWithPassword } from "@/lib/server/features/access/sign-in";
import { confirmChange } from "@/lib/server/features/two-person/decide";
import { changeAccess } from "@/lib/server/features/two-person/kinds/self-grant";
import { pendingChanges } from "@/lib/server/features/two-person/requests";
import { operator } from "@/lib/server/platform/caller";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { ADDRESS, newEmail, openLink, opens, PASSWORD, refused } from "./support";

await openTestInstall();

const useLink = (url, password = PASSWORD, more = {}) =>
  openLink(url, { password, ...more }).then(({ userId }) => userId);
const signIn = (email, password, address) =>
  signInWithPassword({ email, password }, address).then(({ userId }) => userId);
const opened = async (userId) => opens(await startSession(userId));

beforeEach(() => sql()`delete from sign_in_tries`);

test("the first link makes one admin of default, once, and other first links die with it", async () => {
  const [one, two] = [await firstUserLink(), await firstUserLink()];
  await refused(useLink(one, "short", { email: "ada@example.com" }), "invalid_request");
  const outcomes = await Promise.allSettled([
    useLink(one, PASSWORD, { email: " Ada@Example.com " }),
    useLink(two, PASSWORD, { email: "bo@example.com" }),
  ]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const members = await listMembers(operator(await ensureDefaultWorkspace()));
  expect(members).toMatchObject([{ roles: ["admin"], grants: [], status: "active" }]);
  expect(await signIn(members[0].email.toUpperCase(), PASSWORD, ADDRESS)).toBe(members[0].id);
  expect(await firstUserLink()).toBeUndefined();
});

describe("links and passwords", () => {
  test("no later link makes its holder an approver for the asking", async () => {
    const team = await newWorkspace();
    const { signInUrl } = await addUser(team.operator, { email: "asks@example.com", roles: ["support"] });
    await useLink(signInUrl, PASSWORD, { approver: true });
    expect(await listMembers(team.operator)).toMatchObject([{ roles: ["support"] }]);
  });

  test("a link works once, expires, and is replaced by the next", async () => {
    const team = await newWorkspace();
    const { email, signInUrl } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    await refused(signIn(email, "", ADDRESS), "wrong_password");
    const newer = await createSignInLink(team.operator, email);
    await refused(useLink(signInUrl), "link_spent");
    await useLink(newer);
    await refused(useLink(newer), "link_spent");

    const late = await createSignInLink(team.operator, email);
    await sql()`update sign_in_links set expires_at = now() - interval '1 second'`;
    await refused(useLink(late), "link_spent");
  });

  test("signing out ends one session, and a new password ends all", async () => {
    const team = await newWorkspace();
    const { id, email, signInUrl } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    await useLink(signInUrl);
    const [laptop, phone] = [await startSession(id), await startSession(id)];
    await endSession(laptop);
    expect(await readSession(laptop)).toBeUndefined();
    const [caller] = (await readSession(phone)).callers;

    await refused(
      changePassword(caller, { current: "a wrong guess", next: "another long one" }, ADDRESS),
      "wrong_password",
    );
    await changePassword(caller, { current: PASSWORD, next: "another long one" }, ADDRESS);
    expect(await readSession(phone)).toBeUndefined();
    expect(await signIn(email, "another long one", ADDRESS)).toBe(id);
  });

  test("parallel guesses cannot outrun the limit, which spares the same person elsewhere and then lifts", async () => {
    const team = await newWorkspace();
    const { id, email, signInUrl } = await addUser(team.operator, { email: newEmail(), roles: ["support"] });
    await useLink(signInUrl);
    const guess = () => signIn(email, "a wrong guess", ADDRESS).catch(({ code }) => code);
    const codes = await Promise.all(Array.from({ length: TRIES.account + 5 }, guess));
    expect(codes.filter((code) => code === "wrong_password")).toHaveLength(TRIES.pair);
    await refused(signIn(email, PASSWORD, ADDRESS), "too_many_tries");
    expect(await signIn(email, PASSWORD, "192.0.2.2")).toBe(id);

    await sql()`update sign_in_tries set resets_at = now() - interval '1 second'`;
    expect(await signIn(email, PASSWORD, ADDRESS)).toBe(id);
  });
});

describe("an admin cannot reach another workspace through a person's account", () => {
  async function twoWorkspaces() {
    const [ours, theirs] = [await newWorkspace(), await newWorkspace()];
    return { ours, theirs, admin: await ours.person("admin"), email: newEmail() };
  }

  test("their invitation to someone who has an account sets no password", async () => {
    const { ours, theirs, admin, email } = await twoWorkspaces();
    const id = await useLink((await addUser(theirs.operator, { email, roles: ["approver"] })).signInUrl);
    const { signInUrl } = await addUser(admin, { email, roles: ["support"] });
    await refused(useLink(signInUrl, "the admin's choice"), "wrong_password");
    expect(await opened(id)).toEqual([theirs.workspace.name]);

    await useLink(signInUrl);
    expect(await opened(id)).toEqual([ours.workspace.name, theirs.workspace.name]);
    await refused(createSignInLink(admin, email), "shared_account");
  });

  test("a link that they kept sets no password once the person has joined elsewhere", async () => {
    const { theirs, admin, email } = await twoWorkspaces();
    const kept = (await addUser(admin, { email, roles: ["support"] })).signInUrl;
    await addUser(theirs.operator, { email, roles: ["approver"] });
    await refused(useLink(kept, "the admin's choice"), "wrong_password");
  });

  test.each(["operator", "admin"])(
    "an account that they made first does not gain what another %s gives",
    async (giver) => {
      const { ours, theirs, admin, email } = await twoWorkspaces();
      const id = await useLink((await addUser(admin, { email, roles: ["support"] })).signInUrl, "the admin's choice");
      await addUser(giver === "admin" ? await theirs.person("admin") : theirs.operator, { email, roles: ["approver"] });
      expect(await opened(id)).toEqual([ours.workspace.name]);

      await useLink(await createSignInLink(theirs.operator, email));
      await refused(signIn(email, "the admin's choice", ADDRESS), "wrong_password");
      expect(await opened(id)).toContain(theirs.workspace.name);
    },
  );

  test("nor make a token in anyone's name but their own", async () => {
    const { ours, admin } = await twoWorkspaces();
    await refused(createToken(admin, { email: (await ours.person("approver")).email }), "forbidden");
    expect((await authenticate((await createToken(admin, admin)).token)).holds).toEqual(["admin"]);
  });
});

describe("changes of access", () => {
  test("a change of role holds at once, and a disabling ends sessions and tokens for good", async () => {
    const team = await newWorkspace();
    const [admin, dana] = [await team.person("admin"), await team.person(["approver", "contact"])];
    const session = await startSession(dana.id);
    await changeAccess(admin, { email: dana.email, roles: ["support"], groups: ["night"] });
    expect(await authenticate(dana.token)).toMatchObject({ holds: ["support"], groups: ["night"] });

    await disableMember(admin, dana.email);
    expect(await readSession(session)).toBeUndefined();
    await refused(authenticate(dana.token), "unauthorized");
    await addUser(admin, { email: dana.email, roles: ["support"] });
    await refused(authenticate(dana.token), "unauthorized");

    const logged = (await eventsAfter(team.workspace, -1, 100))
      .map(({ envelope }) => envelope)
      .filter(({ by }) => by === admin.id);
    expect(logged.map(({ data }) => data.change)).toEqual(["access_set", "disabled", "access_set"]);
    expect(JSON.stringify(logged)).not.toContain("example.com");
  });

  test("access that an admin gives themselves waits for a second admin", async () => {
    const team = await newWorkspace();
    const admin = await team.person("admin");
    const wish = {
      email: admin.email,
      roles: ["admin", "approver"],
      grants: ["evidence"],
      reason: "Covering the night",
    };
    await refused(addUser(admin, wish), "already_member");
    await refused(changeAccess(admin, wish), "no_second_admin");

    const second = await team.person("admin");
    expect(await changeAccess(admin, wish)).toBe("requested");
    const [{ id }] = await pendingChanges(second);
    await expect(confirmChange(admin, id)).rejects.toThrow();
    expect((await authenticate(admin.token)).holds).toEqual(["admin"]);
    await confirmChange(second, id);
    expect((await authenticate(admin.token)).holds).toEqual(["admin", "approver", "evidence"]);
  });

  test("the last admin stays", async () => {
    const admin = await (await newWorkspace()).person(["admin", "support"]);
    await refused(disableMember(admin, admin.email), "last_admin");
    await refused(changeAccess(admin, { email: admin.email, roles: ["support"] }), "last_admin");
  });

  test.each([
    [{ email: "nobody", roles: ["support"] }, "e-mail address"],
    [{ email: "a\u0000@example.com", roles: ["support"] }, "e-mail address"],
    [{ email: "a@example.com", roles: ["owner"] }, '"owner" is not a role'],
    [{ email: "a@example.com", roles: [] }, "at least one role"],
    [{ email: "a@example.com", roles: ["support"], grants: ["admin"] }, '"admin" is not a grant'],
  ])("%j is refused with its cause", async (input, cause) => {
    await expect(addUser((await newWorkspace()).operator, input)).rejects.toThrow(cause);
  });
});

describe("keys and tokens", () => {
  test("only a hash is stored, and a revoked key fails at once", async () => {
    const team = await newWorkspace();
    const { id, key } = await createKey(team.operator, {
      can: ["gate"],
      scopes: ["refunds:write"],
      name: "Refund bot",
    });
    expect(await authenticate(key)).toMatchObject({ kind: "key", id, holds: ["gate"], scopes: ["refunds:write"] });
    const stored = JSON.stringify([await sql()`select * from credentials`, await eventsAfter(team.workspace, -1, 100)]);
    expect(stored).not.toContain(key.slice(4, -4));
    expect((await staffNames(team.workspace, [id])).get(id)).toBe("Refund bot");

    await refused(revokeCredential(await (await newWorkspace()).person("admin"), "key", id), "not_found");
    await revokeCredential(team.operator, "key", key);
    await refused(authenticate(key), "unauthorized");
  });

  test("a key made for one agent says so, to the gate, in the list and in the log", async () => {
    const team = await newWorkspace();
    const { key } = await createKey(team.operator, { can: ["gate"], agent: "billing" });
    expect(await authenticate(key)).toMatchObject({ agentId: "billing" });
    expect(await listCredentials(team.operator, "key")).toMatchObject([{ agentId: "billing" }]);
    expect((await eventsAfter(team.workspace, -1, 100)).at(-1).envelope.data).toMatchObject({ agent: "billing" });
    const call = { tool: "launch_rocket", input: {} };
    await expect(propose(await authenticate(key), { ...call, agent: { id: "another" } })).rejects.toThrow("billing");
  });

  test("no key can be given a role", async () => {
    await refused(createKey((await newWorkspace()).operator, { can: ["approver"] }), "invalid_request");
  });

  test("a member sees and revokes only their own tokens, and an admin anyone's", async () => {
    const team = await newWorkspace();
    const [admin, dana, eli] = [await team.person("admin"), await team.person("support"), await team.person("support")];
    const [own, ...others] = await listCredentials(dana, "token");
    expect([own.email, others]).toEqual([dana.email, []]);
    await refused(revokeCredential(eli, "token", own.id), "not_found");
    await revokeCredential(admin, "token", own.id);
    await refused(authenticate(dana.token), "unauthorized");
  });
});
