import { and, count, eq, inArray, lt } from "drizzle-orm";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { plannedAfresh } from "@/db/store";
import { accountOf } from "@/lib/domain/ledger/accounts";
import { addMonths, daysOf, monthName, spanOfMonth } from "@/lib/domain/ledger/months";
import type { MonthSeal, SealedRun } from "@/lib/domain/ledger/seal";
import { type LooseEnd, looseEndsOf } from "@/lib/domain/matching/loose-ends";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { moved, refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import { isFinanceCase } from "../findings/filter";
import { casesUndone, digestIn, paymentsOutside } from "./ledger";
import { required } from "./notes";
import { postLedger } from "./posting";
import { matchAgain } from "./reconcile";
import { type Books, booksOf, type Month, monthOf } from "./report";
import { type Run, runsAround } from "./runs";
import { closingsOf } from "./seals";
import { periodOf } from "./statement-file";
import { alone } from "./turns";

export const CARRIED = ["without_statement", "unknowns", "cases"] as const;
export type Carried = (typeof CARRIED)[number];

/** What stands between a month and its close. */
export interface Checklist {
  books: Books;
  /** Why it cannot be closed now, whatever else is done. */
  notYet?: string;
  runs: { run: Run; unexplained: LooseEnd[] }[];
  /** Each of these must be settled, or carried by the signer. */
  open: MonthSeal["carried"];
  version: string;
}

function whyNotYet({ month, span, isFixed, closings }: Month): string | undefined {
  if (isFixed) return `${monthName(month)} is closed.`;
  if (span.end > Date.now()) return `${monthName(month)} has not ended yet.`;
  const last = closings.seals.at(-1);
  const next = last && addMonths(last.month, 1);
  return next && next !== month ? `Months are closed in order, and ${monthName(next)} is still open.` : undefined;
}

/** The payments up to the month's end that may or may not have been made. */
async function unknownsBy({ workspace }: Caller, { span }: Month): Promise<number> {
  const { tool, operation, kind, state, at } = actions;
  const { catalogue } = await settingsOf(workspace);
  const tools = await plannedAfresh(workspace)
    .select({ tool, operation, kind, count: count() })
    .from(actions)
    .where(and(inArray(state, ["started", "pending", "unknown"]), lt(at, new Date(span.end))))
    .groupBy(tool, operation, kind);
  return tools.reduce((sum, one) => sum + (accountOf(catalogue, one) === undefined ? 0 : one.count), 0);
}

async function casesOpenBy(caller: Caller, { span }: Month): Promise<number> {
  const undone = (await casesUndone(caller)).filter(({ at }) => at.getTime() < span.end);
  const [open] = await plannedAfresh(caller.workspace)
    .select({ count: count() })
    .from(findings)
    .where(and(eq(findings.status, "open"), isFinanceCase, lt(findings.at, new Date(span.end))));
  return (open?.count ?? 0) + undone.length;
}

/** The first month whose missing statements every close since has carried. */
function awaitedSince({ month, closings }: Month): string {
  const earlier = closings.seals.filter((seal) => seal.month < month);
  const settled = earlier.findLastIndex(({ carried }) => carried.without_statement.length === 0);
  return earlier[settled + 1]?.month ?? month;
}

const unexplainedIn = (run: Run): LooseEnd[] =>
  looseEndsOf(run).filter(({ explainedSeq }) => explainedSeq === undefined);

/** What earlier closes carried is on the list again, and so are the loose lines of a closed month's late statement. */
async function checklistOf(caller: Caller, month: Month): Promise<Checklist> {
  const first = month.closings.seals.find((seal) => seal.month < month.month)?.month ?? month.month;
  const since = awaitedSince(month);
  const all = await runsAround(caller, daysOf(first).from, month.to);
  const awaited = { start: spanOfMonth(since, month.zone).start, end: month.span.end };
  const periods = all
    .map((run) => ({ account: run.account, ...periodOf(run) }))
    .filter(({ end }) => end > awaited.start);
  const standing = all.filter((run) => run.toDay >= daysOf(since).from || unexplainedIn(run).length > 0);
  const [books, without_statement, unknowns, cases] = await Promise.all([
    booksOf(caller, month),
    paymentsOutside(caller, awaited, REFUND_KIND, periods),
    unknownsBy(caller, month),
    casesOpenBy(caller, month),
  ]);
  const open = { without_statement, unknowns, cases };
  const runs = standing.map((run) => ({ run, unexplained: unexplainedIn(run) }));
  const version = versionOf([books.figures, books.broughtForward, open, standing.map(({ id }) => id).sort()]);
  return { books, notYet: whyNotYet(month), runs, open, version };
}

export async function getChecklist(caller: Caller, month: string, timeZone?: string): Promise<Checklist> {
  const period = await monthOf(caller, month, timeZone);
  await postLedger(caller);
  return checklistOf(caller, period);
}

/** What the signer must agree to let stand. */
export const toCarry = ({ open }: Pick<Checklist, "open">): Carried[] =>
  CARRIED.filter((name) => (name === "without_statement" ? open[name].length : open[name]) > 0);

const UNSETTLED: Record<Carried, string> = {
  without_statement: "Some refunds are on no statement's days. Apply their statement, or agree to close without it.",
  unknowns: "Some payments are still unknown. Settle them, or agree to carry them.",
  cases: "Some cases are still open. Close them, or agree to carry them.",
};

function sealed(run: Run): SealedRun {
  const { id, account, fromDay: from, toDay: to, file, summary } = run;
  const explained = looseEndsOf(run).flatMap(({ part, rows, explainedSeq: seq }) =>
    seq === undefined ? [] : { part, rows, seq },
  );
  return {
    id,
    account,
    from,
    to,
    format: file.format,
    matched: summary.counts.matched,
    duplicates: summary.counts.duplicate,
    explained,
  };
}

export interface SignOff {
  timeZone?: string;
  carry?: readonly Carried[];
  note?: string;
  basedOn?: string;
}

/** Seals a month's figures in the log. Its statements are matched again first, so that none is out of date. */
export async function closeMonth(caller: Caller, month: string, signOff: SignOff = {}): Promise<void> {
  authorize(caller, "finance:work");
  const { timeZone, carry = [], note = "", basedOn } = signOff;
  const asked = await monthOf(caller, month, timeZone);
  if (!whyNotYet(asked)) await matchAgain(caller, await runsAround(caller, asked.from, asked.to));
  await postLedger(caller);

  // Nothing is posted while this is held. What the log learns meanwhile becomes an adjustment.
  await alone(caller, "ledger", async () => {
    const list = await checklistOf(caller, await monthOf(caller, month, timeZone));
    const { books, notYet, runs, open } = list;
    if (notYet) throw moved({ what: notYet }, "month_not_open");
    await refuseIfMoved(basedOn, list.version, () => ({ what: "The month's figures or its checklist have changed." }));
    if (runs.some(({ unexplained }) => unexplained.length > 0)) {
      throw moved({ what: "Some lines of the month's statements are neither paired nor explained." }, "checklist_open");
    }
    const refused = toCarry(list).find((name) => !carry.includes(name));
    if (refused) throw new Refusal(409, "checklist_open", UNSETTLED[refused]);
    if (toCarry(list).length > 0 && note.trim() === "") throw invalid("Say in the note why you let these stand.");

    const data: MonthSeal = {
      month,
      time_zone: books.zone.name,
      figures: books.figures,
      brought_forward: books.broughtForward,
      digest: await digestIn(caller, books.span),
      runs: runs.map(({ run }) => sealed(run)),
      carried: open,
    };
    await change(caller, (book) =>
      book.append(staffEvent(caller, "month.closed", { data }, { reason: note.trim() || undefined })),
    );
  });
}

/** Takes back the latest sign-off. Its seal stays in the log, and the adjustments to that month return to it. */
export async function reopenMonth(
  caller: Caller,
  month: string,
  { reason, basedOn }: { reason: string; basedOn?: string },
): Promise<void> {
  authorize(caller, "finance:work");
  await alone(caller, "ledger", async () => {
    const last = (await closingsOf(caller)).seals.at(-1);
    if (last?.month !== month)
      throw moved({ what: "Only the latest closed month can be opened again." }, "month_not_last");
    await refuseIfMoved(basedOn, last.seq, () => ({ what: "The month has been opened and closed again meanwhile." }));
    await change(caller, (book) =>
      book.append(staffEvent(caller, "month.reopened", { data: { month } }, { reason: required(reason) })),
    );
  });
}

/** Whether the ledger still holds the very entries that were sealed. */
export const isIntact = async (caller: Caller, { seal, span }: Month): Promise<boolean> =>
  seal?.digest === (await digestIn(caller, span));
