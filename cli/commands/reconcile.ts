import { readFile, writeFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { monthName } from "@/lib/domain/ledger/months";
import { PART_LABELS } from "@/lib/domain/matching/labels";
import { OUTCOMES } from "@/lib/domain/matching/model";
import { formatMoney } from "@/lib/domain/money";
import { formatCount, plural } from "@/lib/domain/words";
import { everyLine, LINE_COLUMNS } from "@/lib/server/features/finance/lines";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import type { Run } from "@/lib/server/features/finance/runs";
import { adjustedMonth } from "@/lib/server/features/finance/seals";
import { periodOf } from "@/lib/server/features/finance/statement-file";
import type { Workspace } from "@/lib/server/platform/caller";
import { csvChunks } from "@/lib/server/platform/csv";
import { invalid, isRefusal, Refusal } from "@/lib/server/platform/errors";
import { pageUrl } from "@/lib/server/platform/page-url";
import { Mapping } from "@/lib/sources/statements/mapping";
import type { Question } from "@/lib/sources/statements/problems";
import { columns, defineCommand, UsageError } from "../command";

const SHOWN_UNREADABLE = 20;

const HOW_TO_ANSWER: Record<Question["about"], string> = {
  dateOrder: "Add --dates day-first or --dates month-first.",
  decimalMark: "Add --decimal point or --decimal comma.",
  timeZone: "Add --time-zone, such as --time-zone America/Chicago.",
  mapping: "Map them once under Finance in the browser, or add --mapping FILE (see docs/finance.md).",
};

function withHowToAnswer(error: unknown): never {
  if (!isRefusal(error) || error.code !== "needs_answer") throw error;
  const { question } = error.extra as { question: Question };
  throw new Refusal(400, error.code, `${error.message} ${HOW_TO_ANSWER[question.about]}`);
}

function oneOf<const Choice extends string>(
  option: string,
  value: string | undefined,
  choices: Choice[],
): Choice | undefined {
  if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
  throw new UsageError(`--${option} is ${choices.join(" or ")}.`);
}

async function readMapping(path: string): Promise<Mapping> {
  const text = new TextDecoder().decode(await readFile(path));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw invalid(`${path} is not JSON.`);
  }
  const { data, error } = Mapping.safeParse(json);
  if (data) return data;
  throw invalid(`${path}: ${error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; ")}`);
}

function toJson({ id, account, draft, fromDay, toDay, timeZone, file, summary, events }: Run): object {
  const { counts, totals, reversed, suggested, seen } = summary;
  return {
    run_id: draft ? null : id,
    dry_run: draft,
    account,
    format: file.format,
    period: { from: fromDay, to: toDay },
    time_zone: timeZone,
    counts,
    totals,
    reversed,
    suggested,
    seen_before: seen,
    events,
    control: { rows: file.rows, parts: [...summary.control, ...file.control], unreadable_rows: file.unreadableRows },
    unreadable: file.unreadable,
    unknown_types: (file.unknownTypes ?? []).map(({ type, rows, firstLine }) => ({
      type,
      rows,
      first_line: firstLine,
    })),
  };
}

function outcomeTable({ summary: { counts, totals } }: Run): string {
  const amounts = (pick: (one: (typeof totals)[number]) => number): string[] =>
    totals.map((one) => formatMoney({ minor: pick(one), currency: one.currency }));
  return columns([
    ["", "Refunds", ...totals.map(({ currency }) => currency)],
    ...OUTCOMES.map((outcome) => [
      PART_LABELS[outcome],
      formatCount(counts[outcome]),
      ...amounts((one) => one[outcome]),
    ]),
    ["Provider less log", "", ...amounts((one) => one.difference)],
  ]);
}

function controlTable({ file, summary }: Run): string {
  const parts = [...summary.control, ...file.control].map(({ part, rows, minor, currency }) => [
    `  ${PART_LABELS[part]}`,
    formatCount(rows),
    currency ? formatMoney({ minor, currency }) : "",
  ]);
  if (file.unreadableRows > 0) parts.push(["  Unreadable", formatCount(file.unreadableRows), ""]);
  return `The file's ${plural(file.rows, "row")}:\n${columns(parts)}`;
}

function toText(workspace: Workspace, run: Run, adjusts: string | undefined): string {
  const { file, summary, events } = run;
  const unreadable = file.unreadable.slice(0, SHOWN_UNREADABLE).map(({ line, cause }) => `Line ${line}: ${cause}`);
  if (file.unreadableRows > unreadable.length)
    unreadable.push(`And ${formatCount(file.unreadableRows - unreadable.length)} more.`);
  const unknown = file.unknownTypes?.map(
    ({ type, rows, firstLine }) =>
      `Line ${firstLine}: the unknown type "${type}" may take money out, in ${plural(rows, "row")}.`,
  );
  const closing = [
    ...(unknown ?? []),
    summary.seen && `An earlier run had ${plural(summary.seen, "row")} of these, and none counts twice.`,
    summary.elsewhere &&
      `${plural(summary.elsewhere.rows, "row")} would match refunds of the account ${summary.elsewhere.account}. Check --account.`,
    summary.reversed > 0 && `${plural(summary.reversed, "refund")} failed later.`,
    summary.suggested > 0 && `${plural(summary.suggested, "pair")} suggested, for a person to confirm in the browser.`,
    adjusts && `It has days in a closed month. What it changes there is an adjustment in ${monthName(adjusts)}.`,
    run.draft
      ? `Dry run: nothing was changed. Applying it would add ${plural(events, "event")} to the log.`
      : `Added ${plural(events, "event")} to the log. ${pageUrl(workspace, `/finance/runs/${run.id}`)}`,
  ];
  const title = `${file.format}, account ${run.account}, ${run.fromDay} to ${run.toDay} (${run.timeZone})`;
  const blocks = [
    title,
    outcomeTable(run),
    controlTable(run),
    unreadable.join("\n"),
    closing.filter(Boolean).join("\n"),
  ];
  return blocks.filter(Boolean).join("\n\n");
}

export const commands = [
  defineCommand({
    name: "reconcile",
    args: "FILE",
    summary: "Set a provider's statement (CSV or XLSX) against the log",
    options: {
      account: { value: "NAME", help: "The provider account that it is of, if the catalogue names several" },
      from: { value: "DATE", help: "The period's first day, such as 2026-07-01. By default, the file's." },
      to: { value: "DATE", help: "The period's last day. By default, the file's." },
      "time-zone": {
        value: "ZONE",
        help: "For the period, and for times that name no zone. By default the file's, else UTC.",
      },
      "dry-run": { help: "Show the result and change nothing" },
      dates: { value: "ORDER", help: "day-first or month-first, where the file does not show which" },
      decimal: { value: "MARK", help: "point or comma, where the file does not show which" },
      mapping: { value: "FILE", help: "JSON that names the columns of a file that is not recognised. It is saved." },
      out: { value: "FILE", help: "Write every line of the result as CSV" },
    },
    async run({ args: [path = ""], options, caller, progress }) {
      if (options.out && options["dry-run"])
        throw new UsageError("--out exports a saved run, and a dry run is not saved.");
      const answers = {
        dateOrder: oneOf("dates", options.dates, ["day-first", "month-first"]),
        decimalMark: oneOf("decimal", options.decimal, ["point", "comma"]),
        mapping: options.mapping ? await readMapping(options.mapping) : undefined,
      };
      // Nearly all that a run allocates lives to its end, and V8 would let the heap grow to several times that.
      setFlagsFromString("--heap-growing-percent=10");
      const operator = await caller();
      const run = await reconcileFile(operator, path, {
        ...answers,
        account: options.account,
        from: options.from,
        to: options.to,
        timeZone: options["time-zone"],
        mode: options["dry-run"] ? "dry" : "apply",
        onProgress: (stage, share) => progress(share > 0 ? `${stage}: ${Math.floor(share * 100)}%` : stage),
      }).catch(withHowToAnswer);
      if (options.out) await writeFile(options.out, csvChunks(LINE_COLUMNS, everyLine(operator, run)));
      const text = toText(operator.workspace, run, await adjustedMonth(operator, periodOf(run)));
      return { json: toJson(run), text, failed: run.file.unreadableRows > 0 };
    },
  }),
];
