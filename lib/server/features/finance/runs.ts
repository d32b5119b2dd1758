import { and, desc, eq } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { type Sql, sql } from "@/db/client";
import { statementLines, statementRuns } from "@/db/schema/finance";
import { storeOf, storeOn } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { standingOf } from "@/lib/domain/matching/ledger";
import type { Line, LineOutcome, MatchedBy, ProviderRow } from "@/lib/domain/matching/model";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import type { Money } from "@/sdk/src/contract";

const LINES_PER_BATCH = 1000;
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

export async function deleteRun(tx: Sql, { workspace }: Caller, id: string): Promise<void> {
  await tx`delete from statement_runs where workspace_id = ${workspace.id} and id = ${id}`;
  await tx`delete from statement_lines where workspace_id = ${workspace.id} and run_id = ${id}`;
}

/** Saves a run in place of any with its id. */
export async function saveRun(
  tx: Sql,
  caller: Caller,
  run: Run,
  lines: readonly Line[],
  onProgress?: (share: number) => void,
): Promise<void> {
  const workspaceId = caller.workspace.id;
  await deleteRun(tx, caller, run.id);
  await tx`
    insert into statement_runs
      (workspace_id, id, draft, from_day, to_day, time_zone, file, summary, events, run_by, run_at)
    values (${workspaceId}, ${run.id}, ${run.draft}, ${run.fromDay}, ${run.toDay}, ${run.timeZone},
      ${JSON.stringify(run.file)}::text::jsonb, ${JSON.stringify(run.summary)}::text::jsonb,
      ${run.events}, ${run.runBy}, ${run.runAt})`;
  for (const [batch, from] of inBatches(lines, LINES_PER_BATCH)) {
    onProgress?.(from / lines.length);
    const rows = batch.map((line, index) => ({
      workspaceId,
      runId: run.id,
      outcome: line.outcome,
      place: from + index,
      suggested: line.suggestion !== undefined,
      body: JSON.stringify(toSaved(line)),
    }));
    await insertLines(storeOn(tx, caller.workspace), rows);
  }
}

export async function findRun(caller: Caller, id: string): Promise<Run | undefined> {
  authorize(caller, "finance:read");
  if (!/^\w{1,40}$/.test(id)) return undefined;
  const { workspaceId } = statementRuns;
  const [run] = await storeOf(caller.workspace)
    .select()
    .from(statementRuns)
    .where(and(eq(workspaceId, caller.workspace.id), eq(statementRuns.id, id)));
  return run;
}

export async function getRun(caller: Caller, id: string): Promise<Run> {
  const run = await findRun(caller, id);
  if (!run) throw notFound("statement run");
  return run;
}

/** The latest runs, newest first. */
export async function listRuns(caller: Caller): Promise<Run[]> {
  authorize(caller, "finance:read");
  return storeOf(caller.workspace)
    .select()
    .from(statementRuns)
    .where(eq(statementRuns.workspaceId, caller.workspace.id))
    .orderBy(desc(statementRuns.runAt))
    .limit(LISTED_RUNS);
}

export async function deleteOldDrafts({ workspace }: Caller): Promise<void> {
  await sql()`
    with gone as (
      delete from statement_runs where workspace_id = ${workspace.id} and draft and run_at < now() - interval '1 day'
      returning id
    )
    delete from statement_lines where workspace_id = ${workspace.id} and run_id = any(array(select id from gone))`;
}

/** A run's lines with one outcome, or those that have a suggestion. */
export type LineView = LineOutcome | "suggested";

export interface PlacedLine extends SavedLine {
  outcome: LineOutcome;
  place: number;
}

export async function savedLines(
  { workspace }: Caller,
  runId: string,
  view: LineView,
  { after = -1, limit = LINES_PER_BATCH } = {},
): Promise<PlacedLine[]> {
  const pool = sql();
  const rows = await pool<{ outcome: LineOutcome; place: number; body: string }[]>`
    select outcome, place, body from statement_lines
    where workspace_id = ${workspace.id} and run_id = ${runId} and place > ${after}
      and ${view === "suggested" ? pool`suggested` : pool`outcome = ${view}`}
    order by place limit ${limit}`;
  return rows.map(({ outcome, place, body }) => ({ outcome, place, ...(JSON.parse(body) as SavedLine) }));
}

/** The statement's refunds again, without its file. */
export async function savedRows({ workspace }: Caller, runId: string): Promise<ProviderRow[]> {
  const rows: ProviderRow[] = [];
  const bodies = sql()<{ body: string }[]>`
    select body from statement_lines where workspace_id = ${workspace.id} and run_id = ${runId}`;
  for await (const batch of bodies.cursor(LINES_PER_BATCH)) {
    for (const { body } of batch) {
      const { row } = JSON.parse(body) as SavedLine;
      if (row) rows.push(row);
    }
  }
  return rows;
}
