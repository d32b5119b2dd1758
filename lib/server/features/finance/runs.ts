import { and, asc, desc, eq, gt, gte, isNull, lt, lte, ne, type SQL, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { anyOf } from "@/db/queries";
import { statementLines, statementRuns } from "@/db/schema/finance";
import { inTransaction, type Store, storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { DAY_MS } from "@/lib/domain/durations";
import type { Key } from "@/lib/domain/envelope";
import { standingOf } from "@/lib/domain/matching/log-index";
import {
  type Line,
  type LineOutcome,
  type MatchedBy,
  OUTCOMES,
  type ProviderRow,
  SIDE_OUTCOMES,
} from "@/lib/domain/matching/model";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import type { Money } from "@/sdk/src/contract";

const LINES_PER_BATCH = 2000;
const LISTED_RUNS = 200;

export type Run = Omit<typeof statementRuns.$inferSelect, "workspaceId">;

/** A `Line`, with only what it shows of its action. */
export interface SavedLine {
  row?: ProviderRow;
  by?: MatchedBy;
  isNews?: true;
  /** The refund that the row is, is suggested to be, or repeats. `at` is when it was tried, if the log has no effect. */
  log?: { actionKey: Key; reference?: string; amount?: Money; at: number };
  /** `logged` is false when the log has only an attempt, which the row would settle. */
  suggestion?: { further: boolean; clear: boolean; logged: boolean };
}

function toSaved(line: Line): SavedLine {
  const { row, by, isNews, suggestion } = line;
  const { action, effect: own } = suggestion ?? line;
  const effect = action && line.outcome === "duplicate" ? standingOf(action)[0] : own;
  const amount = row ? action?.amount : (effect?.amount ?? action?.amount);
  return {
    row,
    by,
    isNews,
    log: action && { actionKey: action.key, reference: effect?.reference, amount, at: effect?.at ?? action.at },
    suggestion: suggestion && { further: suggestion.further, clear: suggestion.clear, logged: effect !== undefined },
  };
}

const insertLines = bulkInsert(statementLines);

export async function deleteRuns(store: Store, ids: string[]): Promise<void> {
  await store.delete(statementRuns).where(anyOf(statementRuns.id, ids));
  await store.delete(statementLines).where(anyOf(statementLines.runId, ids));
}

/** Saves a run in place of any with its id. */
export async function saveRun(
  store: Store,
  run: Run,
  lines: readonly Line[],
  onProgress?: (share: number) => void,
): Promise<void> {
  await deleteRuns(store, [run.id]);
  await store.insert(statementRuns).values(run);
  for (const [batch, from] of inBatches(lines, LINES_PER_BATCH)) {
    onProgress?.(from / lines.length);
    const rows = batch.map((line, index) => ({
      runId: run.id,
      outcome: line.outcome,
      place: from + index,
      suggested: line.suggestion !== undefined,
      actionKey: line.row && !run.draft ? line.action?.key : undefined,
      body: JSON.stringify(toSaved(line)),
    }));
    await insertLines(store, rows);
  }
}

async function runsWhere(
  { workspace }: Caller,
  condition: SQL | undefined,
  order: SQL,
  limit?: number,
): Promise<Run[]> {
  const selected = storeOf(workspace).select().from(statementRuns).where(condition).orderBy(order);
  return (await (limit ? selected.limit(limit) : selected)).map(({ workspaceId: _, ...run }) => run);
}

export async function findRun(caller: Caller, id: string): Promise<Run | undefined> {
  authorize(caller, "finance:read");
  if (!/^\w{1,40}$/.test(id)) return undefined;
  return (await runsWhere(caller, eq(statementRuns.id, id), asc(statementRuns.id)))[0];
}

/** A dry run that has been applied gives the run that it became. */
export async function getRun(caller: Caller, id: string): Promise<Run> {
  const run = (await findRun(caller, id)) ?? (await findRun(caller, id.replace(/^dry_/, "run_")));
  if (!run) throw notFound("statement run");
  return run;
}

/** A run that has been applied, and not taken back. */
export async function getStandingRun(caller: Caller, id: string): Promise<Run> {
  const run = await getRun(caller, id);
  if (run.draft) throw new Refusal(409, "dry_run", "This is a dry run. Apply it first.");
  if (run.takenBackSeq === null) return run;
  throw new Refusal(409, "run_taken_back", "This run has been taken back. Upload its file to reconcile it again.");
}

/** The latest runs, newest first. */
export async function listRuns(caller: Caller): Promise<Run[]> {
  authorize(caller, "finance:read");
  return runsWhere(caller, undefined, desc(statementRuns.runAt), LISTED_RUNS);
}

/** The standing runs whose period comes within `slack` days of these, oldest first. */
export function runsAround(caller: Caller, from: string, to: string, slack = 0): Promise<Run[]> {
  const { draft, takenBackSeq, fromDay, toDay, runAt } = statementRuns;
  const overlaps = and(gte(toDay, sql`${from}::date - ${slack}::int`), lte(fromDay, sql`${to}::date + ${slack}::int`));
  return runsWhere(caller, and(eq(draft, false), isNull(takenBackSeq), overlaps), asc(runAt));
}

export async function deleteOldDrafts(caller: Caller): Promise<void> {
  const isOld = and(eq(statementRuns.draft, true), lt(statementRuns.runAt, new Date(Date.now() - DAY_MS)));
  const ids = (await runsWhere(caller, isOld, asc(statementRuns.runAt))).map(({ id }) => id);
  if (ids.length > 0) await inTransaction(caller.workspace, (store) => deleteRuns(store, ids));
}

/** A run's lines with one outcome, or those that have a suggestion. */
export type LineView = LineOutcome | "suggested";

export interface PlacedLine extends SavedLine {
  runId: string;
  outcome: LineOutcome;
  place: number;
}

async function linesWhere({ workspace }: Caller, condition: SQL | undefined, limit?: number): Promise<PlacedLine[]> {
  const { runId, outcome, place, body } = statementLines;
  const selected = storeOf(workspace).select({ runId, outcome, place, body }).from(statementLines).where(condition);
  const rows = await (limit ? selected.orderBy(asc(place)).limit(limit) : selected);
  return rows.map(({ body, ...where }) => Object.assign(JSON.parse(body) as SavedLine, where));
}

export function savedLines(
  caller: Caller,
  runId: string,
  view: LineView,
  { after = -1, limit = LINES_PER_BATCH } = {},
): Promise<PlacedLine[]> {
  const isShown = view === "suggested" ? sql`${statementLines.suggested}` : eq(statementLines.outcome, view);
  return linesWhere(caller, and(eq(statementLines.runId, runId), gt(statementLines.place, after), isShown), limit);
}

/** A run's lines in the views given, a batch at a time. */
export async function* linesOf(
  caller: Caller,
  runId: string,
  views: readonly LineView[] = [...OUTCOMES, ...SIDE_OUTCOMES],
): AsyncGenerator<PlacedLine[]> {
  for (const view of views) {
    for (let after: number | undefined = -1; after !== undefined; ) {
      const lines = await savedLines(caller, runId, view, { after });
      yield lines;
      after = lines.length === LINES_PER_BATCH ? lines.at(-1)?.place : undefined;
    }
  }
}

export async function lineWithRow(caller: Caller, runId: string, rowId: string): Promise<PlacedLine | undefined> {
  const hasId = sql`strpos(${statementLines.body}, ${`"id":${JSON.stringify(rowId)}`}) > 0`;
  const lines = await linesWhere(caller, and(eq(statementLines.runId, runId), hasId));
  return lines.find(({ row }) => row?.id === rowId);
}

/** The lines of standing runs whose rows are tied to these actions. */
export async function linesTiedTo(caller: Caller, keys: readonly Key[], exceptRun?: string): Promise<PlacedLine[]> {
  const isOther = exceptRun === undefined ? undefined : ne(statementLines.runId, exceptRun);
  const lines: PlacedLine[] = [];
  for (const [batch] of inBatches(keys, LINES_PER_BATCH)) {
    lines.push(...(await linesWhere(caller, and(anyOf(statementLines.actionKey, batch), isOther))));
  }
  return lines;
}
