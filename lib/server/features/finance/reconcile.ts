import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Sql, sql } from "@/db/client";
import { type Matching, matchRows } from "@/lib/domain/matching/match";
import type { Pair } from "@/lib/domain/matching/model";
import { summarize } from "@/lib/domain/matching/totals";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { keepPairs, recordLessons } from "./lessons";
import { loadLogged } from "./logged-refunds";
import { deleteRun, findRun, getRun, type Run, savedRows, saveRun } from "./runs";
import { type FileOptions, keepMapping, type PeriodStatement, periodOf, readStatementFile } from "./statement-file";

const TURN_WAIT_MS = 120_000;
const TURN_POLL_MS = 200;

export type Stage = "Reading the file" | "Matching" | "Recording" | "Saving";

/** `share` is how much of the stage is done, from 0 to 1. */
export type OnProgress = (stage: Stage, share: number) => void;

export interface ReconcileOptions extends FileOptions {
  /** `dry` changes nothing. `draft` is a dry run that is kept, to be looked through and then applied. */
  mode?: "apply" | "dry" | "draft";
  onProgress?: OnProgress;
}

/** One run at a time in a workspace, so that two cannot give the same refund to different rows. */
export async function inTurn<T>({ workspace }: Caller, work: (tx: Sql) => Promise<T>): Promise<T> {
  // Waiting in the database would hold connections that the run in progress needs.
  for (let waited = 0; waited < TURN_WAIT_MS; waited += TURN_POLL_MS) {
    const done = await sql().begin(async (tx) => {
      const [lock] = await tx`select pg_try_advisory_xact_lock(hashtext('reconcile'), ${workspace.id}) as taken`;
      return lock?.taken ? { value: await work(tx) } : undefined;
    });
    if (done) return done.value;
    await sleep(TURN_POLL_MS);
  }
  throw new Refusal(409, "busy", "Another statement is being reconciled in this workspace. Try again when it is done.");
}

export async function matchStatement(caller: Caller, statement: PeriodStatement, newPairs?: Pair[]): Promise<Matching> {
  const period = periodOf(statement);
  const { actions, pairs } = await loadLogged(caller, statement.rows, { period, newPairs });
  return matchRows(statement.rows, actions, pairs, period);
}

function runOf(caller: Caller, statement: PeriodStatement, { lines, lessons }: Matching, draft: boolean): Run {
  const { digest, rows: _, ...facts } = statement;
  const id = `${draft ? "dry" : "run"}_${digest}`;
  return {
    ...facts,
    id,
    draft,
    summary: summarize(lines),
    events: lessons.length,
    runBy: caller.id,
    runAt: new Date(),
  };
}

async function logRun(caller: Caller, run: Run, pairs: number): Promise<void> {
  const { id, fromDay: from, toDay: to, timeZone, events, file, summary } = run;
  const data = { run: id, format: file.format, from, to, time_zone: timeZone, events, pairs, counts: summary.counts };
  await change(caller, (book) => book.append(staffEvent(caller, "statement.reconciled", { data })));
}

/** Matches, records and saves. Each step can be repeated, so a run that was cut short is finished by the next. */
export async function applyStatement(
  tx: Sql,
  caller: Caller,
  statement: PeriodStatement,
  { onProgress, newPairs = [] }: { onProgress?: OnProgress; newPairs?: Pair[] } = {},
): Promise<Run> {
  onProgress?.("Matching", 0);
  const matching = await matchStatement(caller, statement, newPairs);
  const run = runOf(caller, statement, matching, false);
  await keepMapping(caller, statement.file);
  await keepPairs(caller, matching.pairs);
  const reason = "According to the provider's statement.";
  run.events = await recordLessons(caller, matching.lessons, reason, (share) => onProgress?.("Recording", share));

  await deleteRun(tx, caller, `dry_${statement.digest}`);
  const earlier = await findRun(caller, run.id);
  const isRepeat = earlier && run.events === 0 && isDeepStrictEqual(earlier.summary, run.summary);
  if (!isRepeat) await logRun(caller, run, newPairs.length);
  // Equal totals can hide other suggestions or a mended row, so even a repeat's lines are saved again.
  const { runBy, runAt } = isRepeat ? earlier : run;
  const saved = { ...run, runBy, runAt, events: run.events + (earlier?.events ?? 0) };
  await saveRun(tx, caller, saved, matching.lines, (share) => onProgress?.("Saving", share));
  return run;
}

/** Reconciles a statement file. In the run that it returns, `events` counts those of this call alone. */
export async function reconcileFile(caller: Caller, path: string, options: ReconcileOptions = {}): Promise<Run> {
  authorize(caller, "finance:work");
  const { mode = "apply", onProgress, ...fileOptions } = options;
  const statement = await readStatementFile(caller, path, fileOptions, (share) =>
    onProgress?.("Reading the file", share),
  );
  if (mode === "apply") return inTurn(caller, (tx) => applyStatement(tx, caller, statement, { onProgress }));

  onProgress?.("Matching", 0);
  const matching = await matchStatement(caller, statement);
  const run = runOf(caller, statement, matching, true);
  if (mode === "dry") return run;
  await inTurn(caller, (tx) => saveRun(tx, caller, run, matching.lines, (share) => onProgress?.("Saving", share)));
  return run;
}

export async function savedStatement(
  caller: Caller,
  { id, fromDay, toDay, timeZone, file }: Run,
): Promise<PeriodStatement> {
  return { digest: id.slice(id.indexOf("_") + 1), rows: await savedRows(caller, id), fromDay, toDay, timeZone, file };
}

/** Applies a dry run, or sets a saved run against the log as it is now. */
export async function applyRun(caller: Caller, id: string): Promise<Run> {
  authorize(caller, "finance:work");
  return inTurn(caller, async (tx) =>
    applyStatement(tx, caller, await savedStatement(caller, await getRun(caller, id))),
  );
}

export async function discardDraft(caller: Caller, id: string): Promise<void> {
  authorize(caller, "finance:work");
  const { draft } = await getRun(caller, id);
  if (!draft) throw new Refusal(409, "run_applied", "This run has been applied, and stays on record.");
  await inTurn(caller, (tx) => deleteRun(tx, caller, id));
}
