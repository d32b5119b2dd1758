import type { Share } from "./measures";

// Is one rate higher than another by more than chance? A p-value would say yes sooner or later, if it were asked after
// every action. So this is an e-value (Wasserman, Ramdas and Balakrishnan, "Universal inference"): while the newer
// rate is at most `WORSE_BY` times the older, the chance that it EVER reaches x is at most 1/x, however often it is
// looked at, and however the actions are split between the two.

/** With enough actions any difference is beyond chance, so a smaller one than this does not count. */
export const WORSE_BY = 1.5;

/** The most that a sound release risks being called out, over all of its measures and its whole life. */
export const FALSE_ALARMS = 0.01;

/** ln Γ(x), by Stirling's series, which is exact to ten digits from 10 on. */
function logGamma(x: number): number {
  if (x < 10) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

/** How likely the outcomes are if their rate is unknown, averaged over Jeffreys' prior. */
const logAveraged = ({ count, of }: Share): number =>
  logGamma(count + 0.5) + logGamma(of - count + 0.5) - logGamma(of + 1) - Math.log(Math.PI);

const timesLog = (times: number, chance: number): number => (times > 0 ? times * Math.log(chance) : 0);

const logLikelihood = ({ count, of }: Share, rate: number): number =>
  timesLog(count, rate) + timesLog(of - count, 1 - rate);

/** The older rate that best explains both, if the newer is just `WORSE_BY` times it: the lower root of a quadratic. */
function likeliestOlderRate(newer: Share, older: Share): number {
  const a = WORSE_BY * (newer.of + older.of);
  const b = WORSE_BY * (newer.of + older.count) + newer.count + older.of;
  const c = newer.count + older.count;
  return (2 * c) / (b + Math.sqrt(Math.max(0, b * b - 4 * a * c)));
}

/** The e-value's logarithm. Above 0, the outcomes favour "worse" over every way of being no worse. */
export function evidenceOfWorse(newer: Share, older: Share): number {
  if (newer.count * older.of <= WORSE_BY * older.count * newer.of) return -Infinity;
  const rate = likeliestOlderRate(newer, older);
  const ifNoWorse = logLikelihood(newer, Math.min(1, WORSE_BY * rate)) + logLikelihood(older, rate);
  return logAveraged(newer) + logAveraged(older) - ifNoWorse;
}

/** The evidence that one of several measures needs, so that together they keep to `FALSE_ALARMS`. */
export const evidenceNeeded = (measures: number): number => Math.log(measures / FALSE_ALARMS);
