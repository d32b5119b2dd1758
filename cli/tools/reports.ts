import type { Change } from "@/lib/domain/catalogue-changes";
import { casesWords, lineName, moneyWords, type Trial, type TrialLine } from "@/lib/domain/trial/report";
import type { TestResult } from "@/lib/domain/trial/tests";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import { columns } from "../command";

export function changesText(changes: Change[], version: number): string {
  if (changes.length === 0) return `It is the same as version ${version}, which is in force.`;
  const lines = changes.flatMap(({ name, change, keys }) => [
    `${capitalize(change)} ${name}`,
    ...keys.flatMap(({ key, before, after }) => [before && `  - ${key}: ${before}`, after && `  + ${key}: ${after}`]),
  ]);
  return [`Against version ${version}, which is in force:`, ...lines.filter(Boolean)].join("\n");
}

const rowOf = (line: TrialLine): string[] => [
  line.tool ?? "(limit)",
  `${lineName(line)}${line.shadow ? " (shadow)" : ""}`,
  ...[line.approved, line.approval_required, line.denied, line.not_judged].map((count) =>
    count ? formatCount(count) : "-",
  ),
  moneyWords(line.held.amounts),
];

export function trialText(trial: Trial): string {
  if (trial.actions === 0) return "No change was recorded in that time, so there is nothing to try it on.";
  const place = ({ tool, of }: TrialLine): string =>
    tool === undefined ? "\uffff" : `${tool}\n${Number(of === "mode")}`;
  const lines = trial.lines.toSorted((a, b) => (place(a) < place(b) ? -1 : Number(place(a) > place(b))));
  const notes = [
    trial.held_but_ran.count > 0 && `Held now, but ran with nobody asked: ${casesWords(trial.held_but_ran)}.`,
    trial.allowed_but_held.count > 0 && `Allowed now, but held at the time: ${casesWords(trial.allowed_but_held)}.`,
    trial.not_judged > 0 &&
      `${plural(trial.not_judged, "action")} could not be judged: a rule needs a time or a value that is masked or not in the record.`,
    ...lines.map(
      (line) =>
        line.failed > 0 &&
        `"${line.id}" could not be evaluated on ${plural(line.failed, "action")}, so it would have asked.`,
    ),
  ];
  return [
    `Of ${plural(trial.actions, "action")}, it would have held ${casesWords(trial.held, "none")}.`,
    "",
    columns([["Tool", "Decided by", "Allowed", "Asked", "Denied", "Not judged", "Money held"], ...lines.map(rowOf)]),
    "",
    ...notes.filter(Boolean),
  ]
    .join("\n")
    .trimEnd();
}

export function testsText(results: TestResult[]): string {
  if (results.length === 0) return 'The catalogue is valid. It has no "tests".';
  const failed = results.filter(({ passed }) => !passed);
  const sum =
    failed.length > 0
      ? `${formatCount(failed.length)} of ${plural(results.length, "test")} failed.`
      : `${plural(results.length, "test")} passed.`;
  return [...failed.map(({ name, problem }) => `Failed: ${name}\n  ${problem}`), sum].join("\n");
}
