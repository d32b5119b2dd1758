import { createHmac } from "node:crypto";
import { Secret } from "otpauth";
import { beforeEach, describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createToken } from "@/lib/server/features/access/credentials";
import { factorPolicy, requireSecondFactor, waiveSecondFactor } from "@/lib/server/features/access/factor-policy";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addUser } from "@/lib/server/features/access/members";
import { TRIES } from "@/lib/server/features/access/rate-limit";
import {
  beginSetup,
  factorStatus,
  finishSetup,
  removeOwnFactor,
  resetFactor,
} from "@/lib/server/features/access/second-factor";
import { readSession, startSession } from "@/lib/server/features/access/sessions";
import { signInWithPassword } from "@/lib/server/features/access/sign-in";
import { listActivity } from "@/lib/server/features/proof/activity";
import { confirmChange } from "@/lib/server/features/two-person/decide";
import { requestWaiver } from "@/lib/server/features/two-person/kinds/factor-waiver";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { ADDRESS, openLink, opens, PASSWORD, refused, withPassword } from "./support";

await openTestInstall();

beforeEach(() => sql()`delete from sign_in_tries`);

/** RFC 6238, written out, so that the library is not checked against itself. */
function codeOf(secret, steps = 0, now = Date.now()) {
  const counter = Buffer.alloc(8);
  counter.writeBigUInt64BE(BigInt(Math.floor(now / 30_000) + steps));
  const mac = createHmac("sha1", Secret.fromBase32(secret).bytes).update(counter).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

async function enrol(person, code) {
  const { secret, ticket } = await beginSetup(person, { password: PASSWORD, code });
  return { secret, recovery: await finishSetup(person, ticket, codeOf(secret)) };
}

const signIn = ({ email }, code) => signInWithPassword({ email, password: PASSWORD, code }, ADDRESS);

test("the test's own codes agree with RFC 6238's first vector", () => {
  expect(codeOf(Secret.fromUTF8("12345678901234567890").base32, 0, 59_000)).toBe("287082");
});

describe("an account with a second factor", () => {
  test("is set up with the password and a right code, in one session, which alone goes on", async () => {
    const team = await newWorkspace();
    const dana = await withPassword(team);
    const other = { ...dana, sessionId: (await signIn(dana)).sessionId };
    await refused(beginSetup(dana, { password: "a wrong guess" }), "wrong_password");
    const { secret, uri, ticket } = await beginSetup(dana, { password: PASSWORD });
    expect(new URL(uri).searchParams.get("secret")).toBe(secret);
    await refused(finishSetup(dana, ticket, codeOf(secret, 5)), "wrong_code");
    await refused(finishSetup(other, ticket, codeOf(secret)), "setup_expired");
    expect((await factorStatus(dana.id)).since).toBeNull();

    const recovery = await finishSetup(dana, ticket, codeOf(secret));
    expect(await opens(dana.sessionId)).toEqual([team.workspace.name]);
    expect(await opens(other.sessionId)).toEqual([]);
    expect(await opens(await startSession(dana.id, "password"))).toEqual([]);
    const stored = JSON.stringify(await sql()`select encode(sealed, 'escape'), recovery_hashes from second_factors`);
    for (const one of [secret, ...recovery]) expect(stored).not.toContain(one);
  });

  test("is not replaced by a set-up that was begun before it, in another tab", async () => {
    const dana = await withPassword(await newWorkspace());
    const stale = await beginSetup(dana, { password: PASSWORD });
    const { recovery } = await enrol(dana);
    await refused(finishSetup(dana, stale.ticket, codeOf(stale.secret)), "setup_overtaken");
    await signIn(dana, recovery[0]);
  });

  test("gives recovery codes again when its set-up is sent again after a lost answer", async () => {
    const dana = await withPassword(await newWorkspace());
    const { secret, ticket } = await beginSetup(dana, { password: PASSWORD });
    await finishSetup(dana, ticket, codeOf(secret));
    const [recovery] = await finishSetup(dana, ticket, codeOf(secret));
    expect(await opens((await signIn(dana, recovery)).sessionId)).toHaveLength(1);
  });

  test("takes each code once, even when two come at once, and however it is typed", async () => {
    const team = await newWorkspace();
    const dana = await withPassword(team);
    const { secret, recovery } = await enrol(dana);
    await refused(signIn(dana), "code_needed");
    await refused(signIn(dana, codeOf(secret, -1)), "wrong_code");
    for (const code of [codeOf(secret, 1).replace(/.../, "$& "), ` ${recovery[0].toUpperCase()}`]) {
      const outcomes = await Promise.allSettled([signIn(dana, code), signIn(dana, code)]);
      expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    }
    expect((await factorStatus(dana.id)).recoveryCodesLeft).toBe(9);
    expect((await listActivity(team.operator)).items[0].what).toBe(`${dana.email} signed in with a recovery code`);
  });

  test("limits wrong codes, which no link lifts and a recovery code passes", async () => {
    const team = await newWorkspace();
    const dana = await withPassword(team);
    const { secret, recovery } = await enrol(dana);
    const link = await createSignInLink(team.operator, dana.email);
    await Promise.allSettled(Array.from({ length: TRIES.code }, () => openLink(link, { code: "00000" })));
    await refused(signIn(dana, codeOf(secret, 1)), "too_many_tries");
    await openLink(link, { code: recovery[0] });
    await refused(signIn(dana, codeOf(secret, 1)), "too_many_tries");
  });

  test("is not opened by an admin's link, and only the operator can reset it", async () => {
    const team = await newWorkspace();
    const [admin, dana] = [await team.person("admin"), await withPassword(team)];
    await enrol(dana);
    const link = await createSignInLink(admin, dana.email);
    await refused(openLink(link, { password: "the admin's choice" }), "code_needed");
    await refused(signIn(dana), "code_needed");
    await refused(resetFactor(admin, dana.email), "second_person_needed");

    await resetFactor(team.operator, dana.email);
    expect(await opens(dana.sessionId)).toEqual([]);
    await signIn(dana);
  });

  test("needs its present code to be replaced or removed, and the old codes then stop", async () => {
    const dana = await withPassword(await newWorkspace());
    const old = await enrol(dana);
    await refused(enrol(dana), "code_needed");
    const { recovery } = await enrol(dana, old.recovery[0]);
    await refused(signIn(dana, old.recovery[1]), "wrong_code");
    await refused(removeOwnFactor(dana, { password: PASSWORD }), "code_needed");
    await removeOwnFactor(dana, { password: PASSWORD, code: recovery[0] });
    await signIn(dana);
  });
});

describe("a workspace that requires one", () => {
  test("opens to no password alone, by a link or through another workspace", async () => {
    const [strict, lax] = [await newWorkspace(), await newWorkspace()];
    const dana = await withPassword(strict);
    await requireSecondFactor(strict.operator);
    expect(await readSession(dana.sessionId)).toMatchObject({ callers: [], awaitingFactor: [{ id: dana.id }] });
    const { signInUrl } = await addUser(lax.operator, { email: dana.email, roles: ["admin"] });
    const { sessionId } = await openLink(signInUrl);
    expect(await opens(sessionId)).toEqual([lax.workspace.name]);

    const inLax = { ...dana, sessionId, caller: (await readSession(sessionId)).callers[0] };
    const { recovery } = await enrol(inLax);
    expect(await opens(sessionId)).toEqual([strict.workspace.name, lax.workspace.name]);
    expect((await listActivity(strict.operator)).items[0].what).toBe(`Set up a second factor for ${dana.email}`);
    await refused(removeOwnFactor(inLax, { password: PASSWORD, code: recovery[0] }), "second_factor_needed");
  });

  test("leaves the second factor of a company sign-in to the provider", async () => {
    const team = await newWorkspace();
    const { id } = await team.person("approver");
    await requireSecondFactor(team.operator);
    expect(await opens(await startSession(id, "company"))).toEqual([team.workspace.name]);
  });

  test("keeps no token that a password alone could have made", async () => {
    const team = await newWorkspace();
    const [dana, eli, agent] = [await withPassword(team), await team.person("approver"), await team.key()];
    const before = await createToken(dana.caller, dana);
    await enrol(dana);
    const after = await createToken(dana.caller, dana);
    expect(await factorPolicy(team.operator)).toEqual({ required: false, weakTokens: 2 });

    expect(await requireSecondFactor(team.operator)).toBe(2);
    for (const { token } of [before, eli]) await refused(authenticate(token), "unauthorized");
    for (const { token } of [after, agent]) await authenticate(token);
    await refused(createToken(team.operator, eli), "second_factor_needed");
    await resetFactor(team.operator, dana.email);
    await refused(authenticate(after.token), "unauthorized");
  });

  test("stops only for two admins or the operator", async () => {
    const team = await newWorkspace();
    const [one, other] = [await team.person("admin"), await team.person("admin")];
    await requireSecondFactor(one);
    await refused(waiveSecondFactor(one), "second_person_needed");
    const { id } = await requestWaiver(one, "Moving to company sign-in");
    expect((await factorPolicy(one)).required).toBe(true);
    await confirmChange(other, id);
    expect((await factorPolicy(one)).required).toBe(false);
  });
});
