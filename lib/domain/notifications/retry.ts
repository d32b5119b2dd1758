const DELAYS_S = [5, 30, 120, 600, 1800, 7200, 18_000, 36_000, 86_400];
const LONGEST_STREAM_DELAY_S = 600;
const LONGEST_HEEDED_S = 86_400;

/**
 * Seconds until the next try, after `tries` have failed, or undefined to give up. The stream never gives up, since a
 * gap in it would go unseen. `jitter` is from 0 to 1.
 */
export function retryDelay(tries: number, { stream = false, retryAfterS = 0, jitter = 0 }): number | undefined {
  const longest = stream ? LONGEST_STREAM_DELAY_S : Infinity;
  const delay = Math.min(DELAYS_S[tries - 1] ?? Infinity, longest);
  if (delay === Infinity) return undefined;
  return Math.max(delay * (1 + jitter / 5), Math.min(retryAfterS, LONGEST_HEEDED_S));
}

/** A `Retry-After` header in seconds, whether it gives a number or a date. */
export function retryAfterSeconds(header: string | undefined, now: number): number {
  const seconds = /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - now) / 1000;
  return Number.isNaN(seconds) ? 0 : Math.max(seconds, 0);
}
