import { and, arrayContains, eq, lt, sql } from "drizzle-orm";
import { Secret, TOTP } from "otpauth";
import { secondFactors } from "@/db/schema/access";
import { installStore } from "@/db/store";
import { CODE_NEEDED } from "@/lib/domain/sign-in";
import { openEvidence, sealEvidence } from "@/lib/server/core/log/evidence";
import { Refusal } from "@/lib/server/platform/errors";
import { withinCodeLimit } from "./rate-limit";
import { hashOfSecret } from "./secrets";

// The codes of a second factor: six digits from an authenticator app (RFC 6238), or a recovery code.

const RECOVERY_CODES = 10;

export type CodeKind = "app" | "recovery";

export const newAppSecret = (): string => new Secret({ size: 20 }).base32;

/** Encrypted with the evidence key, and bound to its owner. */
export const sealFor = (owner: string, text: string): Buffer => sealEvidence({ logId: owner }, text);

export const openFor = (owner: string, sealed: Buffer): string => openEvidence({ logId: owner }, sealed);

/** Apps show a code with a space in it, and recovery codes are written with hyphens. */
const plain = (typed: string): string => typed.normalize("NFKC").replace(/[\s-]/g, "").toUpperCase();

export const isAppCode = (typed: string): boolean => /^\d{6}$/.test(plain(typed));

/** The 30-second step that a code belongs to, allowing one either way for a phone's clock. */
export function stepOf(secret: string, typed: string): number | undefined {
  const [totp, timestamp] = [new TOTP({ secret }), Date.now()];
  const delta = isAppCode(typed) ? totp.validate({ token: plain(typed), timestamp, window: 1 }) : null;
  return delta === null ? undefined : totp.counter({ timestamp }) + delta;
}

/** A one-time code for a person to type. It has 80 random bits, so it needs neither a slow hash nor a limit on tries. */
export const newLongCode = (): string => new Secret({ size: 10 }).base32.toLowerCase().replace(/.{4}(?=.)/g, "$&-");

export const hashOfLongCode = (typed: string): string => hashOfSecret(plain(typed));

export function newRecoveryCodes(): { codes: string[]; hashes: string[] } {
  const codes = Array.from({ length: RECOVERY_CODES }, newLongCode);
  return { codes, hashes: codes.map(hashOfLongCode) };
}

export const wrongCode = (): Refusal =>
  new Refusal(401, "wrong_code", "That code is wrong, or was already used. Wait for your app's next one.");

/** Uses up a code, or refuses. Returns nothing for an account that has no second factor. */
export async function spendCode(userId: string, typed = ""): Promise<CodeKind | undefined> {
  const store = installStore();
  const theirs = eq(secondFactors.userId, userId);
  const [factor] = await store.select().from(secondFactors).where(theirs);
  if (!factor) return undefined;
  if (plain(typed) === "") throw new Refusal(401, "code_needed", CODE_NEEDED);

  // Each update names what it expects to find, so that of two uses at once only one succeeds.
  const hash = hashOfLongCode(typed);
  const recovered = await store
    .update(secondFactors)
    .set({ recoveryHashes: sql`array_remove(${secondFactors.recoveryHashes}, ${hash})` })
    .where(and(theirs, arrayContains(secondFactors.recoveryHashes, [hash])))
    .returning({ userId: secondFactors.userId });
  if (recovered.length > 0) return "recovery";

  return await withinCodeLimit(userId, async () => {
    const step = stepOf(openFor(userId, factor.sealed), typed);
    if (step === undefined) throw wrongCode();
    const spent = await store
      .update(secondFactors)
      .set({ lastStep: step })
      .where(and(theirs, lt(secondFactors.lastStep, step)))
      .returning({ userId: secondFactors.userId });
    if (spent.length === 0) throw wrongCode();
    return "app" as const;
  });
}
