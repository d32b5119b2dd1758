import { and, eq, inArray, ne } from "drizzle-orm";
import { TOTP } from "otpauth";
import { z } from "zod";
import { query } from "@/db/queries";
import { credentials, members, secondFactors, sessions } from "@/db/schema/access";
import { settings } from "@/db/schema/settings";
import { workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, type Store, storeOf } from "@/db/store";
import { type Caller, type PersonCaller, refuseUnlessOperator } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { Refusal } from "@/lib/server/platform/errors";
import { changeAccount, endSessions, revokeTokensEverywhere, unlinkSlackEverywhere } from "./accounts";
import { newAppSecret, newRecoveryCodes, openFor, sealFor, spendCode, stepOf, wrongCode } from "./codes";
import { hasAccess } from "./columns";
import { isRequirement } from "./factor-policy";
import { activeMember } from "./roster";
import { provePassword } from "./sign-in";

const SETUP_MS = 30 * 60_000;

/** A signed-in person, at a browser. */
export interface Visitor {
  caller: PersonCaller;
  sessionId: string;
  /** Their network address, for the limit on tries. */
  address: string;
}

/** A session may have been left open, so whoever changes the second factor proves the account again. */
interface Secrets {
  password: string;
  code?: string;
}

async function proveAgain({ caller, address }: Visitor, { password, code }: Secrets): Promise<void> {
  await provePassword(caller.email, password, address);
  await spendCode(caller.id, code);
}

export interface FactorStatus {
  since: Date | null;
  recoveryCodesLeft: number;
  /** The names of the person's workspaces that require it. */
  requiredBy: string[];
}

export async function factorStatus(userId: string, store: Store = installStore()): Promise<FactorStatus> {
  const [[factor], requiring] = await Promise.all([
    store.select().from(secondFactors).where(eq(secondFactors.userId, userId)),
    store
      .select({ name: workspaces.name })
      .from(everyWorkspace(members))
      .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
      .innerJoin(everyWorkspace(settings), and(eq(settings.workspaceId, members.workspaceId), isRequirement))
      .where(and(eq(members.userId, userId), hasAccess))
      .orderBy(workspaces.id),
  ]);
  return {
    since: factor?.since ?? null,
    recoveryCodesLeft: factor?.recoveryHashes.length ?? 0,
    requiredBy: requiring.map(({ name }) => name),
  };
}

export interface Setup {
  /** For the app: as text to type, and as the address that its QR code holds. */
  secret: string;
  uri: string;
  /** Carries the secret to `finishSetup`. Only this session can use it, and nothing is stored until then. */
  ticket: string;
}

const Ticket = z.object({ secret: z.string(), replaces: z.string().optional(), until: z.number() });

async function presentSecret(store: Store, userId: string): Promise<string | undefined> {
  const [factor] = await store.select().from(secondFactors).where(eq(secondFactors.userId, userId));
  return factor && openFor(userId, factor.sealed);
}

/** The first of two steps, for a first app or for one that replaces another. */
export async function beginSetup(visitor: Visitor, secrets: Secrets): Promise<Setup> {
  const replaces = await presentSecret(installStore(), visitor.caller.id);
  await proveAgain(visitor, secrets);
  const secret = newAppSecret();
  const issuer = `Deedbook ${new URL(config().publicUrl).hostname.replaceAll(":", "")}`;
  const ticket = sealFor(visitor.sessionId, JSON.stringify({ secret, replaces, until: Date.now() + SETUP_MS }));
  const uri = new TOTP({ issuer, label: visitor.caller.email, secret }).toString();
  return { secret, uri, ticket: ticket.toString("base64url") };
}

const setupExpired = (): Refusal => new Refusal(400, "setup_expired", "This set-up has expired. Start it again.");

function openTicket(ticket: string, sessionId: string): z.output<typeof Ticket> {
  try {
    const opened = Ticket.parse(JSON.parse(openFor(sessionId, Buffer.from(ticket, "base64url"))));
    if (opened.until > Date.now()) return opened;
  } catch {
    // Another session's, or not a ticket at all.
  }
  throw setupExpired();
}

/** Turns the factor on once the app has given a right code, and ends all other sessions. Returns the recovery codes. */
export async function finishSetup({ caller, sessionId }: Visitor, ticket: string, code: string): Promise<string[]> {
  const { secret, replaces } = openTicket(ticket, sessionId);
  const lastStep = stepOf(secret, code);
  if (lastStep === undefined) throw wrongCode();
  const { codes, hashes } = newRecoveryCodes();
  const factor = { sealed: sealFor(caller.id, secret), lastStep, recoveryHashes: hashes };
  await changeAccount(caller, caller.id, "second_factor_set", async (store) => {
    const [session] = await store.select().from(sessions).where(eq(sessions.id, sessionId));
    if (!session) throw setupExpired();
    // The same set-up may be sent again, since its answer holds the recovery codes and can be lost.
    if (![undefined, replaces, secret].includes(await presentSecret(store, caller.id))) {
      throw new Refusal(409, "setup_overtaken", "Another app was set up since this page opened, and it stays in use.");
    }
    await store
      .insert(secondFactors)
      .values({ userId: caller.id, ...factor })
      .onConflictDoUpdate({ target: secondFactors.userId, set: factor });
    await endSessions(store, caller.id, ne(sessions.id, sessionId));
    await store.update(sessions).set({ proof: "second_factor" }).where(eq(sessions.id, sessionId));
  });
  return codes;
}

/** Drops the factor, and with it the tokens in every workspace that requires one. */
async function dropFactor(store: Store, userId: string): Promise<void> {
  const dropped = await store.delete(secondFactors).where(eq(secondFactors.userId, userId)).returning();
  if (dropped.length === 0) throw new Refusal(409, "no_second_factor", "This account has no second factor.");
  const requiring = query.select({ id: settings.workspaceId }).from(everyWorkspace(settings)).where(isRequirement);
  await revokeTokensEverywhere(store, userId, inArray(credentials.workspaceId, requiring));
}

export async function removeOwnFactor(visitor: Visitor, secrets: Secrets): Promise<void> {
  const { caller } = visitor;
  const [requiring] = (await factorStatus(caller.id)).requiredBy;
  if (requiring) throw new Refusal(409, "second_factor_needed", `The workspace ${requiring} requires a second factor.`);
  await proveAgain(visitor, secrets);
  await changeAccount(caller, caller.id, "second_factor_removed", async (store) => {
    await dropFactor(store, caller.id);
    await store
      .update(sessions)
      .set({ proof: "password" })
      .where(and(eq(sessions.userId, caller.id), eq(sessions.proof, "second_factor")));
  });
}

/** For someone who has lost both app and recovery codes. No admin can do it: with a link, they would own the account. */
export async function resetFactor(caller: Caller, email: string): Promise<void> {
  refuseUnlessOperator(caller);
  const { id } = await activeMember(storeOf(caller.workspace), email);
  await changeAccount(caller, id, "second_factor_removed", async (store) => {
    await dropFactor(store, id);
    await endSessions(store, id);
    await unlinkSlackEverywhere(store, id);
  });
}
