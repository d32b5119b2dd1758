import { and, eq, gt, inArray, isNotNull, isNull, not, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { credentials, secondFactors, users } from "@/db/schema/access";
import { settings } from "@/db/schema/settings";
import { type Store, storeOf } from "@/db/store";
import { plural } from "@/lib/domain/words";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator } from "@/lib/server/platform/caller";
import { refuseIfMoved } from "@/lib/server/platform/versions";

// A workspace that requires a second factor opens to no session, and keeps no token, that a password alone has won.

const SETTING = "second_factor_required";

/** True of the row of `settings` by which a workspace requires a second factor. */
export const isRequirement: SQL | undefined = and(eq(settings.name, SETTING), sql`${settings.value} = 'true'`);

export async function requiresSecondFactor(store: Store): Promise<boolean> {
  return (await store.select({ name: settings.name }).from(settings).where(isRequirement)).length > 0;
}

/** Live tokens that someone who knew only a password could have made. */
function weakTokens(): SQL | undefined {
  const protectedBefore = query
    .select({ id: users.id })
    .from(users)
    .leftJoin(secondFactors, eq(secondFactors.userId, users.id))
    .where(
      or(gt(credentials.createdAt, secondFactors.since), and(isNotNull(users.ssoSubject), isNull(users.passwordHash))),
    );
  return and(
    isNotNull(credentials.userId),
    isNull(credentials.revokedAt),
    not(inArray(credentials.userId, protectedBefore)),
  );
}

export interface FactorPolicy {
  required: boolean;
  /** How many tokens requiring it would revoke. */
  weakTokens: number;
}

export async function factorPolicy(caller: Caller): Promise<FactorPolicy> {
  authorize(caller, "workspace:manage");
  const store = storeOf(caller.workspace);
  const [required, weak] = await Promise.all([
    requiresSecondFactor(store),
    store.select({ id: credentials.id }).from(credentials).where(weakTokens()),
  ]);
  return { required, weakTokens: weak.length };
}

export async function applyRequirement(book: Book, caller: Caller, required: boolean): Promise<void> {
  if ((await requiresSecondFactor(book.store)) === required) return;
  book.setSetting(SETTING, required);
  book.append(staffEvent(caller, "sign_in.configured", { data: { second_factor_required: required } }));
}

/** Returns how many tokens it revoked. `basedOn` is how many its author was told that it would. */
export async function requireSecondFactor(caller: Caller, basedOn?: string): Promise<number> {
  authorize(caller, "workspace:manage");
  return await change(caller, async (book) => {
    await applyRequirement(book, caller, true);
    const revoked = await book.store
      .update(credentials)
      .set({ revokedAt: sql`now()` })
      .where(weakTokens())
      .returning({ id: credentials.id });
    await refuseIfMoved(basedOn, revoked.length, () => ({
      what: `This would now revoke ${plural(revoked.length, "API token")}.`,
    }));
    for (const data of revoked) book.append(staffEvent(caller, "token.revoked", { data }));
    return revoked.length;
  });
}

/** At once, as the command line does it. An admin needs a second one. */
export async function waiveSecondFactor(caller: Caller): Promise<void> {
  refuseUnlessOperator(caller);
  await change(caller, (book) => applyRequirement(book, caller, false));
}
