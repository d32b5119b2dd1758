import { isDeepStrictEqual } from "node:util";
import type { Store } from "@/db/store";
import { asItsFileHasIt } from "@/lib/domain/matching/identity";
import type { Matching } from "@/lib/domain/matching/match";
import type { Pair, ProviderRow } from "@/lib/domain/matching/model";
import { changeOf } from "@/lib/domain/matching/revise";
import { summarize } from "@/lib/domain/matching/totals";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { moved } from "@/lib/server/platform/versions";
import { keepMapping } from "./mappings";
import { match, neighboursOf, recognise, runIdOf, type Scope, scopeOf, type Task } from "./matching";
import { recordRevisions } from "./revisions";
import { deleteRuns, findRun, getRun, getStandingRun, linesOf, type Run, saveRun } from "./runs";
import { type FileOptions, type PeriodStatement, periodOf, readStatementFile } from "./statement-file";
import { alone } from "./turns";

export type Stage = "Reading the file" | "Matching" | "Recording" | "Saving";

/** `share` is how much of the stage is done, from 0 to 1. */
export type OnProgress = (stage: Stage, share: number) => void;

export interface ReconcileOptions extends FileOptions {
  /** `dry` changes nothing. `draft` is a dry run that is kept, to be looked through and then applied. */
  mode?: "apply" | "dry" | "draft";
  onProgress?: OnProgress;
}

/** A statement, matched and not yet applied. */
export interface Matched extends Matching {
  statement: PeriodStatement;
  scope: Scope;
  /** The same statement, if it has been applied and still stands. */
  earlier?: Run;
  /** The other runs that cover some of its days, or may have some of its rows. */
  overlapping: Run[];
}

async function matchStatement(
  caller: Caller,
  statement: PeriodStatement,
  { edits, isNew }: Pick<Task, "edits"> & { isNew: boolean },
): Promise<Matched> {
  const id = runIdOf(statement);
  const scope = await scopeOf(caller, statement.account);
  const saved = await findRun(caller, id);
  const earlier = saved?.takenBackSeq === null ? saved : undefined;
  const neighbours = await neighboursOf(caller, scope, { ...statement, id });
  // A file that comes again takes its ids from its own run, which may have had them from one since taken back.
  const known = await recognise(caller, statement, isNew && earlier ? [earlier, ...neighbours] : neighbours);
  if (isNew) for (const row of known) row.seen = true;
  const matching = await match(caller, scope, {
    rows: statement.rows,
    period: periodOf(statement),
    replaces: id,
    edits,
  });
  const overlapping = neighbours.filter(
    ({ fromDay, toDay }) => known.size > 0 || (fromDay <= statement.toDay && toDay >= statement.fromDay),
  );
  return { ...matching, pairs: [...(edits ?? []), ...matching.pairs], statement, scope, earlier, overlapping };
}

function runOf(caller: Caller, { statement, lines, revisions }: Matched, draft: boolean): Run {
  const { digest, rows: _, ...facts } = statement;
  const change = changeOf(revisions);
  return {
    ...facts,
    id: `${draft ? "dry" : "run"}_${digest}`,
    draft,
    summary: { ...summarize(lines), change },
    events: change.events,
    runBy: caller.id,
    runAt: new Date(),
    explained: {},
    takenBackSeq: null,
  };
}

async function logRun(caller: Caller, run: Run, pairs: number): Promise<void> {
  const { id, account, fromDay: from, toDay: to, timeZone: time_zone, events, file, summary } = run;
  const data = { run: id, account, format: file.format, from, to, time_zone, events, pairs, counts: summary.counts };
  await change(caller, (book) => book.append(staffEvent(caller, "statement.reconciled", { data })));
}

const resultOf = ({ summary: { counts, totals, control } }: Run): unknown => [counts, totals, control];

/** Records and saves. Each step can be repeated, so a run that was cut short is finished by the next. */
async function apply(
  store: Store,
  caller: Caller,
  matched: Matched,
  { reason, onProgress }: { reason?: string; onProgress?: OnProgress },
): Promise<Run> {
  const { statement, scope, earlier, revisions, pairs, lines } = matched;
  const run = runOf(caller, matched, false);
  await scope.pairs.keep(store, pairs);
  await recordRevisions(caller, revisions, { reason, onProgress: (share) => onProgress?.("Recording", share) });
  const isRepeat = earlier && run.events === 0 && isDeepStrictEqual(resultOf(earlier), resultOf(run));
  if (!isRepeat) await logRun(caller, run, pairs.length);

  // Equal totals can hide other suggestions or a mended row, so even a repeat's lines are saved again.
  const { runBy, runAt } = isRepeat ? earlier : run;
  const saved = {
    ...run,
    runBy,
    runAt,
    events: run.events + (earlier?.events ?? 0),
    explained: earlier?.explained ?? {},
  };
  await deleteRuns(store, [`dry_${statement.digest}`]);
  await saveRun(store, saved, lines, (share) => onProgress?.("Saving", share));
  return run;
}

/** The statement's refunds again, without its file. */
async function savedStatement(caller: Caller, run: Run): Promise<PeriodStatement> {
  const { id, account, fromDay, toDay, timeZone, file } = run;
  const rows: ProviderRow[] = [];
  for await (const lines of linesOf(caller, id)) for (const { row } of lines) if (row) rows.push(asItsFileHasIt(row));
  return { digest: id.slice(id.indexOf("_") + 1), rows, account, fromDay, toDay, timeZone, file };
}

export const matchSaved = async (caller: Caller, run: Run, edits?: readonly Pair[]): Promise<Matched> =>
  matchStatement(caller, await savedStatement(caller, run), { edits, isNew: run.draft });

/** Sets standing runs against the log as it is now. */
export async function matchAgain(caller: Caller, runs: readonly Pick<Run, "id">[]): Promise<void> {
  for (const { id } of runs) {
    await alone(caller, "reconcile", async (store) => {
      const run = await findRun(caller, id);
      if (run?.takenBackSeq === null) await apply(store, caller, await matchSaved(caller, run), {});
    });
  }
}

/**
 * Applies what `prepare` matches, one run at a time in a workspace so that two cannot give one refund to different
 * rows. Other runs that have the same rows then follow, if anything changed for them.
 */
export async function settle(
  caller: Caller,
  prepare: (store: Store) => Promise<Matched>,
  options: { reason?: string; onProgress?: OnProgress } = {},
): Promise<Run> {
  const { run, affected } = await alone(caller, "reconcile", async (store) => {
    const matched = await prepare(store);
    const hasChanged = matched.pairs.length > 0 || matched.revisions.length > 0;
    return { run: await apply(store, caller, matched, options), affected: hasChanged ? matched.overlapping : [] };
  });
  await matchAgain(caller, affected);
  return run;
}

/** Reconciles a statement file. In the run that it returns, `events` counts those of this call alone. */
export async function reconcileFile(caller: Caller, path: string, options: ReconcileOptions = {}): Promise<Run> {
  authorize(caller, "finance:work");
  const { mode = "apply", onProgress, ...fileOptions } = options;
  const statement = await readStatementFile(caller, path, fileOptions, (share) =>
    onProgress?.("Reading the file", share),
  );
  onProgress?.("Matching", 0);
  if (mode === "apply") {
    const prepare = async (store: Store): Promise<Matched> => {
      await keepMapping(store, statement.file);
      return matchStatement(caller, statement, { isNew: true });
    };
    return settle(caller, prepare, { onProgress });
  }
  const matched = await matchStatement(caller, statement, { isNew: true });
  const run = runOf(caller, matched, true);
  if (mode === "dry") return run;
  await alone(caller, "reconcile", (store) =>
    saveRun(store, run, matched.lines, (share) => onProgress?.("Saving", share)),
  );
  return run;
}

/** Applies a dry run, or sets a saved run against the log as it is now. `basedOn` is the change that was shown. */
export async function applyRun(caller: Caller, id: string, basedOn?: string): Promise<Run> {
  authorize(caller, "finance:work");
  let outdated: Matched | undefined;
  try {
    return await settle(caller, async (store) => {
      const run = await getRun(caller, id);
      if (!run.draft) return matchSaved(caller, await getStandingRun(caller, run.id));
      const matched = await matchSaved(caller, run);
      if (basedOn !== undefined && basedOn !== changeOf(matched.revisions).version) {
        outdated = matched;
        throw moved({ what: "The log has changed since this dry run, and applying it would now do something else." });
      }
      await keepMapping(store, run.file);
      return matched;
    });
  } finally {
    const latest = outdated;
    if (latest) await alone(caller, "reconcile", (store) => saveRun(store, runOf(caller, latest, true), latest.lines));
  }
}

export async function discardDraft(caller: Caller, id: string): Promise<void> {
  authorize(caller, "finance:work");
  const { draft } = await getRun(caller, id);
  if (!draft) throw new Refusal(409, "run_applied", "This run has been applied. Take it back instead.");
  await alone(caller, "reconcile", (store) => deleteRuns(store, [id]));
}
