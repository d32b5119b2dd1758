import { eq, isNull, or } from "drizzle-orm";
import { type Proof, signInLinks, users } from "@/db/schema/access";
import { installStore, inTransaction, type Store } from "@/db/store";
import type { Role } from "@/lib/domain/permissions";
import { change } from "@/lib/server/core/write/change";
import { operator, type PersonCaller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import {
  type Account,
  changeAccount,
  endSessions,
  ensureUser,
  joinedWorkspaces,
  lockAccount,
  note,
  noteElsewhere,
  revokeTokensEverywhere,
  unlinkSlackEverywhere,
} from "./accounts";
import { spendCode } from "./codes";
import { endPasswordLinks, findLink } from "./links";
import { markJoined, saveMember } from "./members";
import { hashPassword, isPassword } from "./passwords";
import { forgetWrongPasswords, withinPasswordLimit } from "./rate-limit";
import { hashOfSecret } from "./secrets";
import { startSession } from "./sessions";

export interface Entry {
  userId: string;
  sessionId: string;
}

const wrongPassword = (): Refusal =>
  new Refusal(401, "wrong_password", "That e-mail address and password do not match.");

/** `address` is the client's network address, for the limit on tries. */
export async function provePassword(email: string, password: string, address: string): Promise<Account> {
  return await withinPasswordLimit(email, address, async () => {
    const [account] = await installStore().select().from(users).where(eq(users.email, email));
    if (!(await isPassword(password, account?.passwordHash)) || !account) throw wrongPassword();
    return account;
  });
}

/** Checking a password takes long enough for it to be changed meanwhile. */
function refuseIfReplaced(proven: Account, locked: Account): void {
  if (proven.passwordHash !== locked.passwordHash) throw wrongPassword();
}

/** Asks for the second factor, if the account has one, and says what the session will then have proven. */
async function proveFactor(userId: string, code: string | undefined): Promise<Proof> {
  const kind = await spendCode(userId, code);
  if (kind === "recovery") {
    for (const workspace of await joinedWorkspaces(installStore(), userId)) {
      const system = operator(workspace, "system");
      await change(system, (book) => note(book, system, userId, "recovery_code_used"));
    }
  }
  return kind ? "second_factor" : "password";
}

export async function signInWithPassword(
  { email, password, code }: { email: string; password: string; code?: string },
  address: string,
): Promise<Entry> {
  const account = await provePassword(checked(Email, email), password, address);
  if ((await joinedWorkspaces(installStore(), account.id)).length === 0) {
    throw new Refusal(403, "no_workspace", "This account has no access to any workspace. Ask an admin.");
  }
  const proof = await proveFactor(account.id, code);
  return await inTransaction(undefined, async (store) => {
    refuseIfReplaced(account, await lockAccount(store, account.id));
    return { userId: account.id, sessionId: await startSession(account.id, proof, store) };
  });
}

/** Ends all that the old password may have won: sessions, tokens and links, in every workspace. */
export async function replacePassword(
  store: Store,
  account: Account,
  password: Pick<Account, "passwordHash" | "passwordFrom">,
): Promise<void> {
  await store.update(users).set(password).where(eq(users.id, account.id));
  await endSessions(store, account.id);
  await endPasswordLinks(store, account.id);
  await unlinkSlackEverywhere(store, account.id);
  await forgetWrongPasswords(store, account.email);
  if (account.passwordHash !== null) await revokeTokensEverywhere(store, account.id);
}

const spentLink = (): Refusal =>
  new Refusal(401, "link_spent", "This link was already used or has expired. Ask an admin for a new one.");

/** Spends a one-time link. Only the first account, whose link the operator holds, can ask to be an `approver`. */
export async function signInWithLink(
  input: { link: string; password: string; code?: string; email?: string; name?: string; approver?: boolean },
  address: string,
): Promise<Entry> {
  const link = await findLink(input.link);
  if (!link) throw spentLink();
  const email = link.user?.email ?? checked(Email, input.email);
  const name = checked(label("your name").optional(), input.name || undefined);
  const passwordHash = link.setsPassword ? await hashPassword(input.password) : null;
  const proven = link.setsPassword ? undefined : await provePassword(email, input.password, address);
  const proof = link.user ? await proveFactor(link.user.id, input.code) : "password";

  const system = operator(link.workspace, "system");
  const entry = await change(system, async (book) => {
    const { store } = book;
    const account = await lockAccount(store, await ensureUser(store, email));
    const still = await findLink(input.link, store);
    if (still?.setsPassword !== link.setsPassword || still.needsCode !== link.needsCode) throw spentLink();
    if (proven) refuseIfReplaced(proven, account);
    await store
      .delete(signInLinks)
      .where(or(eq(signInLinks.hash, hashOfSecret(input.link)), isNull(signInLinks.userId)));

    if (!link.user) {
      const roles: Role[] = input.approver ? ["approver", "admin"] : ["admin"];
      await saveMember(book, system, account.id, { roles, grants: [], groups: [] });
    }
    await markJoined(store, account.id);
    const passwordFrom = link.byOperator ? null : link.workspace.id;
    if (passwordHash) await replacePassword(store, account, { passwordHash, passwordFrom });
    if (name) await store.update(users).set({ name }).where(eq(users.id, account.id));
    note(book, system, account.id, passwordHash ? "password_set" : "joined");
    return { userId: account.id, sessionId: await startSession(account.id, proof, store) };
  });
  if (passwordHash) await noteElsewhere(system, entry.userId, "password_set");
  return entry;
}

/** Signs the person out everywhere, this browser included. */
export async function changePassword(
  caller: PersonCaller,
  { current, next }: { current: string; next: string },
  address: string,
): Promise<void> {
  const passwordHash = await hashPassword(next);
  const proven = await provePassword(caller.email, current, address);
  await changeAccount(caller, caller.id, "password_set", async (store, account) => {
    refuseIfReplaced(proven, account);
    await replacePassword(store, account, { passwordHash, passwordFrom: account.passwordFrom });
  });
}
