import { sumInWords, totalsOf } from "../took-effect";
import { formatCount, plural } from "../words";
import type { Grown, Outcome } from "./effects";
import type { Tie, Tied } from "./figure";

/** However often an action looped, its picture has no more rows than this. */
export const MOST_ROWS = 4;

const GRAVITY: Tie["line"][] = ["broken", "stop", "dashed", "solid", "faint"];

const gravest = (all: Tied[]): Tie | undefined =>
  GRAVITY.flatMap((line) => all.find(({ tie }) => tie?.line === line)?.tie ?? [])[0];

const countOf = (all: Tied[]): number => all.reduce((sum, { figure }) => sum + (figure.count ?? 1), 0);

/** One step for several, which looks like `like` and keeps their events and their first alarm. */
const merged = (all: Tied[], { figure }: Tied): Tied["figure"] => ({
  ...figure,
  alarm: all.find((one) => one.figure.alarm)?.figure.alarm,
  seqs: [...new Set(all.flatMap((one) => one.figure.seqs))],
  particulars: [],
});

/** Effects that stand are never folded into something that looks like less. */
function foldOutcomes(all: Outcome[]): Outcome[] {
  const standing = all.filter(({ stands }) => stands);
  const like = standing.at(-1) ?? all.find(({ figure }) => figure.body === "dashed") ?? all[0];
  if (!like || all.length === 1) return all;
  const figure = merged(all, like);
  if (standing.length < 2) return [{ ...like, figure }];
  const totals = totalsOf(standing.map(({ stands }) => stands?.amount));
  const label = totals.length > 0 ? sumInWords(totals) : figure.label;
  const note = `${plural(standing.length, "effect")} in all`;
  return [{ figure: { ...figure, label, note, count: standing.length }, tie: like.tie }];
}

function foldBranches(all: Grown[]): Grown {
  const attempts = all.filter(({ isAttempt }) => isAttempt);
  const like = attempts.find(({ figure }) => figure.body === "dashed") ?? attempts[0] ?? (all[0] as Grown);
  const stops = countOf(all) - attempts.length;
  const figure = {
    ...merged(all, like),
    label: attempts.length > 0 ? `${formatCount(attempts.length)} more` : like.figure.label,
    note: attempts.length > 0 && stops > 0 ? `and ${plural(stops, "refusal")}` : undefined,
    count: attempts.length || stops,
  };
  // A stop before attempts that ran would say that they had not.
  const tie = gravest(attempts.length > 0 ? all.filter((one) => one.tie?.line !== "stop") : all);
  return { figure, tie, isAttempt: like.isAttempt, outcomes: all.flatMap(({ outcomes }): Outcome[] => outcomes) };
}

/** Keeps the first and the last of a long run, and folds what lies between into one step with a count. */
export function fitted(all: Grown[]): Grown[] {
  const kept = MOST_ROWS - 2;
  const branches =
    all.length > MOST_ROWS ? [...all.slice(0, kept), foldBranches(all.slice(kept, -1)), ...all.slice(-1)] : all;
  let spare = MOST_ROWS - branches.length;
  return branches.map((branch) => {
    const apart = Math.min(spare, Math.max(0, branch.outcomes.length - 1));
    spare -= apart;
    const outcomes: Outcome[] = branch.outcomes;
    return { ...branch, outcomes: [...outcomes.slice(0, apart), ...foldOutcomes(outcomes.slice(apart))] };
  });
}
