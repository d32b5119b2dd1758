import { createHmac } from "node:crypto";
import { sql } from "@/db/client";
import { Refusal } from "@/lib/server/platform/errors";
import { keyring } from "@/lib/server/platform/keyring";

const WINDOW_MINUTES = 15;

/** The tight limit is on the pair, so that a stranger elsewhere cannot cheaply lock a person out. */
export const TRIES = { pair: 10, account: 50, address: 100 };

const bucketOf = (name: string): string => createHmac("sha256", keyring().session).update(name).digest("base64url");

/** Counts a try before it is judged, so that parallel guesses cannot outrun the count. A success is not counted. */
export async function withinRateLimit<T>(account: string, address: string, attempt: () => Promise<T>): Promise<T> {
  const limits = new Map([
    [bucketOf(`address ${address}`), TRIES.address],
    [bucketOf(`pair ${address} ${account}`), TRIES.pair],
    [bucketOf(`account ${account}`), TRIES.account],
  ]);
  await sql()`delete from sign_in_tries where resets_at < now()`;
  // One at a time: a try that a narrow limit refuses must not use up the account's.
  for (const [bucket, limit] of limits) {
    const [{ tries, minutes }] = await sql()<[{ tries: number; minutes: number }]>`
      insert into sign_in_tries as t values (${bucket}, 1, now() + make_interval(mins => ${WINDOW_MINUTES}))
      on conflict (bucket) do update set tries = t.tries + 1
      returning tries, ceil(extract(epoch from resets_at - now()) / 60)::int as minutes`;
    if (tries > limit) {
      const wait = minutes > 1 ? `${Math.min(minutes, WINDOW_MINUTES)} minutes` : "a minute";
      throw new Refusal(429, "too_many_tries", `Too many failed tries. Wait ${wait}, then try again.`);
    }
  }
  const result = await attempt();
  for (const bucket of limits.keys()) await sql()`update sign_in_tries set tries = tries - 1 where bucket = ${bucket}`;
  return result;
}
