import { createHmac } from "node:crypto";
import { eq, lt, sql } from "drizzle-orm";
import { signInTries } from "@/db/schema/access";
import { installStore, type Store } from "@/db/store";
import { Refusal } from "@/lib/server/platform/errors";
import { keyring } from "@/lib/server/platform/keyring";

/** The tight limit is on the pair, so that a stranger elsewhere cannot cheaply lock a person out. */
export const TRIES = { pair: 10, account: 50, address: 100, code: 10 };

const PASSWORD_MINUTES = 15;
/** A code has only six digits. Its limit is reached only past the password or a link, so strangers cannot use it up. */
const CODE_MINUTES = 60;

interface Limit {
  bucket: string;
  tries: number;
  minutes: number;
}

const digest = (name: string): string => createHmac("sha256", keyring().session).update(name).digest("base64url");

/** Starts the name of every bucket that counts an account's wrong passwords. */
const accountBucket = (email: string): string => digest(`account ${email}`);

/** Counts a try before it is judged, so that parallel guesses cannot outrun the count. A success is not counted. */
async function withinLimits<T>(limits: readonly Limit[], attempt: () => Promise<T>): Promise<T> {
  const store = installStore();
  await store.delete(signInTries).where(lt(signInTries.resetsAt, sql`now()`));
  // One at a time: a try that a narrow limit refuses must not use up the account's.
  for (const { bucket, tries, minutes } of limits) {
    const [count] = await store
      .insert(signInTries)
      .values({ bucket, tries: 1, resetsAt: sql`now() + make_interval(mins => ${minutes})` })
      .onConflictDoUpdate({ target: signInTries.bucket, set: { tries: sql`${signInTries.tries} + 1` } })
      .returning();
    if (count && count.tries > tries) {
      const left = Math.min(Math.ceil((count.resetsAt.getTime() - Date.now()) / 60_000), minutes);
      const wait = left > 1 ? `${left} minutes` : "a minute";
      throw new Refusal(429, "too_many_tries", `Too many failed tries. Wait ${wait}, then try again.`);
    }
  }
  const result = await attempt();
  for (const { bucket } of limits) {
    await store
      .update(signInTries)
      .set({ tries: sql`${signInTries.tries} - 1` })
      .where(eq(signInTries.bucket, bucket));
  }
  return result;
}

export function withinPasswordLimit<T>(email: string, address: string, attempt: () => Promise<T>): Promise<T> {
  const [account, place] = [accountBucket(email), digest(`address ${address}`)];
  const minutes = PASSWORD_MINUTES;
  const limits = [
    { bucket: place, tries: TRIES.address, minutes },
    { bucket: account + place, tries: TRIES.pair, minutes },
    { bucket: account, tries: TRIES.account, minutes },
  ];
  return withinLimits(limits, attempt);
}

export const withinCodeLimit = <T>(userId: string, attempt: () => Promise<T>): Promise<T> =>
  withinLimits([{ bucket: digest(`code ${userId}`), tries: TRIES.code, minutes: CODE_MINUTES }], attempt);

/** Guesses at an old password say nothing of the new one. Wrong codes stay counted. */
export async function forgetWrongPasswords(store: Store, email: string): Promise<void> {
  await store.delete(signInTries).where(sql`starts_with(${signInTries.bucket}, ${accountBucket(email)})`);
}
