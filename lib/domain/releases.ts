import { evidenceNeeded, evidenceOfWorse } from "./beyond-chance";
import { fractionOf, RATES, type RateId, type Share } from "./measures";
import { QUESTION_IDS } from "./questions";
import { type Day, formatShare } from "./trend";
import { formatCount } from "./words";

/** One version of one agent. '' stands for a name that was not given. */
export interface Release {
  agent: string;
  version: string;
}

export interface SeenRelease extends Release {
  firstDay: Day;
  lastDay: Day;
}

export const releaseName = ({ agent, version }: Release): string => `${agent} ${version}`.trim() || "Unnamed agent";

export const isSameRelease = (a: Release, b: Release): boolean => a.agent === b.agent && a.version === b.version;

const NATURAL = new Intl.Collator("en", { numeric: true });

/** Oldest first. Of two that came out on one day, the one that is in use for longer replaced the other. */
export const inReleaseOrder = <Seen extends SeenRelease>(releases: readonly Seen[]): Seen[] =>
  releases.toSorted(
    (a, b) =>
      a.firstDay.localeCompare(b.firstDay) ||
      a.lastDay.localeCompare(b.lastDay) ||
      NATURAL.compare(a.version, b.version),
  );

/** The rates in which more is worse. */
export const HARMS = ["with-finding", "failed", "denied-by-person", ...QUESTION_IDS] as const satisfies RateId[];
export type Harm = (typeof HARMS)[number];

export interface Worsened {
  rate: Harm;
  newer: Share;
  older: Share;
}

/** A verdict on a version, with the counts that it rested on. With nothing `worse`, it takes back an earlier one. */
export interface Regression extends Release {
  /** The version that it was compared with. */
  baseline: string;
  /** The strongest evidence first. */
  worse: Worsened[];
}

/** What was called out stays so until the evidence for it is gone, so that a finding does not flicker at the line. */
export function worseIn(
  newer: Record<Harm, Share>,
  older: Record<Harm, Share>,
  calledOut: readonly Harm[] = [],
): Worsened[] {
  return HARMS.map((rate) => ({ rate, evidence: evidenceOfWorse(newer[rate], older[rate]) }))
    .filter(({ rate, evidence }) => evidence > (calledOut.includes(rate) ? 0 : evidenceNeeded(HARMS.length)))
    .sort((a, b) => b.evidence - a.evidence)
    .map(({ rate }) => ({ rate, newer: newer[rate], older: older[rate] }));
}

export interface Candidate extends Release {
  shares: Record<Harm, Share>;
  /** The verdict that holds now. */
  standing?: Regression;
  /** A person has resolved that verdict as no fault, so this version is the new normal. */
  accepted?: boolean;
}

/** A version with fewer changes, such as a hotfix that ran for minutes, would hide whatever came after it. */
const LEAST_BASELINE = 30;

const ratesOf = (verdict?: Regression): Harm[] => verdict?.worse.map(({ rate }) => rate).sort() ?? [];

/**
 * Compares each of one agent's versions, given oldest first, with the last sound one before it. Gives the verdicts
 * that differ from those that stand.
 */
export function newVerdicts(versions: readonly Candidate[]): Regression[] {
  const sound: Candidate[] = [];
  const verdicts: Regression[] = [];
  for (const candidate of versions) {
    const { agent, version, shares, standing, accepted } = candidate;
    const older = sound.findLast((one) => one.shares["with-finding"].of >= LEAST_BASELINE) ?? sound.at(-1);
    const verdict = older
      ? { agent, version, baseline: older.version, worse: worseIn(shares, older.shares, ratesOf(standing)) }
      : standing;
    if (verdict && `${ratesOf(verdict)}` !== `${ratesOf(standing)}`) verdicts.push(verdict);
    if (accepted || !verdict?.worse.length) sound.push(candidate);
  }
  return verdicts;
}

const shareWords = (share: Share): string =>
  `${formatShare(fractionOf(share) ?? 0)} (${formatCount(share.count)} of ${formatCount(share.of)})`;

export function describeRegression({ baseline, worse, ...release }: Regression): string {
  const rates = worse.map(
    ({ rate, newer, older }) => `${RATES[rate].label}: ${shareWords(newer)}, against ${shareWords(older)}.`,
  );
  return [`${releaseName(release)} was found worse than ${baseline}, beyond chance.`, ...rates].join(" ");
}
