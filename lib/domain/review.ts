export const REVIEW_VERDICTS = ["fine", "unclear", "wrong"] as const;
export type ReviewVerdict = (typeof REVIEW_VERDICTS)[number];

export const DEFAULT_SAMPLE_RATE = 0.05;

/** The characters of a key, in byte order. */
const DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
const PLACES = 4;

/**
 * A trace is sampled when its key sorts before this text. Keys are evenly spread digests, so that picks `rate` of
 * all traces, always the same ones, and no agent can tell which. Raising the rate only adds to them.
 */
export function sampleBound(rate: number): string {
  if (rate >= 1) return "~";
  const digitAt = (_: unknown, place: number): string => DIGITS.charAt(Math.floor(rate * 64 ** (place + 1)) % 64);
  return Array.from({ length: PLACES }, digitAt).join("");
}
