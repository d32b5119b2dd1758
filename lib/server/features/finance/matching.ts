import type { Key } from "@/lib/domain/envelope";
import { accountOf, DEFAULT_ACCOUNT, statementAccounts } from "@/lib/domain/ledger/accounts";
import { asItsFileHasIt, fillIn, type Origin, Recogniser } from "@/lib/domain/matching/identity";
import { type Matching, matchRows } from "@/lib/domain/matching/match";
import {
  type LoggedRefund,
  type Pair,
  type ProviderRow,
  REFUND_KIND,
  type Revision,
} from "@/lib/domain/matching/model";
import { isWithin, type Span } from "@/lib/domain/zones";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Caller } from "@/lib/server/platform/caller";
import { MAPPED_FORMAT } from "@/lib/sources/statements/header";
import { KeptPairs } from "./kept-pairs";
import { Gathering, type Standing } from "./logged-refunds";
import { linesOf, linesTiedTo, type Run, runsAround } from "./runs";
import { type PeriodStatement, periodOf, zoneNamed } from "./statement-file";

/** A row's day may differ by this much between two zones. */
const SLACK_DAYS = 2;

export const ALL_TIME: Span = { start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };

/** One provider account, as today's catalogue has it. */
export interface Scope {
  account: string;
  /** The accounts that are certain to be other ones. Runs from before accounts were named may be of any. */
  rivals: string[];
  standing: Standing;
  pairs: KeptPairs;
}

export async function scopeOf(caller: Caller, account: string): Promise<Scope> {
  const { catalogue } = await settingsOf(caller.workspace);
  const accounts = statementAccounts(catalogue);
  const isCurrent = accounts.includes(account);
  const isNamed = isCurrent && account !== DEFAULT_ACCOUNT;
  const rivals = isNamed ? accounts.filter((other) => other !== account && other !== DEFAULT_ACCOUNT) : [];
  const standing: Standing = (action) => {
    const own = accountOf(catalogue, action) ?? account;
    return {
      isRefund: action.kind === REFUND_KIND && own === account,
      elsewhere: isCurrent && own !== account ? own : undefined,
    };
  };
  return { account, rivals, standing, pairs: new KeptPairs(caller, { account, rivals }) };
}

export const runIdOf = ({ digest }: PeriodStatement): string => `run_${digest}`;

/** The other standing runs that may have some of a run's rows. */
export async function neighboursOf(
  caller: Caller,
  { rivals }: Scope,
  { id, fromDay, toDay }: Pick<Run, "id" | "fromDay" | "toDay">,
): Promise<Run[]> {
  const runs = await runsAround(caller, fromDay, toDay, SLACK_DAYS);
  return runs.filter((run) => run.id !== id && !rivals.includes(run.account));
}

const originOf = ({ timeZone, file }: Pick<Run, "timeZone" | "file">): Origin => ({
  zone: zoneNamed(timeZone),
  layout: file.format === MAPPED_FORMAT ? undefined : file.format,
});

/** Gives the rows that these runs have the ids that they have there, and returns them. */
export async function recognise(
  caller: Caller,
  statement: PeriodStatement,
  runs: readonly Run[],
): Promise<ReadonlySet<ProviderRow>> {
  if (runs.length === 0) return new Set();
  const { start: first, end: last } = periodOf(statement);
  const recogniser = new Recogniser(statement.rows, originOf(statement), statement.file.span ?? { first, last });
  for (const run of runs) {
    const origin = originOf(run);
    for await (const lines of linesOf(caller, run.id))
      for (const { row } of lines) if (row) recogniser.meet(row, origin);
  }
  return recogniser.finish();
}

export interface Task {
  rows: readonly ProviderRow[];
  /** Given for a whole statement, which must show every refund of its period. */
  period?: Span;
  /** The run whose saved lines no longer count, since `rows` replace them. */
  replaces?: string;
  /** What a person is saying of some rows. */
  edits?: readonly Pair[];
  /** Actions whose rows may be gone, so that what statements told of them must be looked at again. */
  suspects?: readonly Key[];
}

/** What other runs say of these actions, each row once, with how each was tied. */
async function otherRowsOf(
  caller: Caller,
  keys: Key[],
  isOwn: (id: string) => boolean,
  replaces: string | undefined,
): Promise<{ rows: ProviderRow[]; ties: Pair[] }> {
  const rows = new Map<string, ProviderRow>();
  const ties: Pair[] = [];
  for (const { row, log, by } of await linesTiedTo(caller, keys, replaces)) {
    if (!row || !log || !by || isOwn(row.id)) continue;
    const same = rows.get(row.id);
    if (same) fillIn(same, asItsFileHasIt(row));
    else rows.set(row.id, asItsFileHasIt(row));
    ties.push({ rowId: row.id, actionKey: log.actionKey, by });
  }
  return { rows: [...rows.values()], ties };
}

/** Another account's refund is left as the log has it. */
const asItStands = (action: LoggedRefund): LoggedRefund =>
  action.current ? { ...action, effects: action.current, current: undefined, told: [] } : action;

/** Sets rows against the log, together with all that other statements say of the same actions. */
export async function match(caller: Caller, scope: Scope, task: Task): Promise<Matching> {
  const { rows, period, replaces, edits = [], suspects = [] } = task;
  const gathering = new Gathering(caller, scope.standing, true);
  if (period) await gathering.addRefundsNear(period);
  await gathering.addPointedTo(rows);
  const rowPairs = await scope.pairs.ofRows(rows);
  await gathering.add(rowPairs.map(({ actionKey }) => actionKey));

  const ownRows = new Map(rows.flatMap((row) => (isWithin(row.at, period ?? ALL_TIME) ? [[row.id, row]] : [])));
  // A fuller export may show that a pair was wrong.
  const isInDoubt = ({ rowId, actionKey }: Pair): boolean => {
    const row = ownRows.get(rowId);
    const hasReference = gathering.actions.get(actionKey)?.effects.some((one) => one.reference === row?.reference);
    return Boolean(row?.reference && !hasReference) || (row?.actionKey ?? actionKey) !== actionKey;
  };
  const edited = [...suspects, ...edits.map(({ actionKey }) => actionKey)];
  await gathering.fold([...edited, ...rowPairs.filter(isInDoubt).map(({ actionKey }) => actionKey)]);

  const inPlay = new Set([...edited, ...rowPairs.map(({ actionKey }) => actionKey)]);
  const actions = [...gathering.actions.values()].map((action) =>
    action.elsewhere === undefined || inPlay.has(action.key) ? action : asItStands(action),
  );
  // Other runs matter for every action but one that is simply the refund which a row here names.
  const named = new Set(rows.map(({ reference }) => reference));
  const paired = new Set(
    (await scope.pairs.ofActions([...gathering.actions.keys()])).map(({ actionKey }) => actionKey),
  );
  const isSimple = ({ key, told, effects }: LoggedRefund): boolean =>
    !told?.length &&
    !paired.has(key) &&
    !inPlay.has(key) &&
    effects.every(({ reference }) => reference && named.has(reference));
  const shared = actions.flatMap((action) => (isSimple(action) ? [] : action.key));
  const others = await otherRowsOf(caller, shared, (id) => ownRows.has(id), replaces);
  const pairs = [...others.ties, ...(await scope.pairs.ofRows(others.rows)), ...rowPairs, ...edits];
  const matching = matchRows({ rows, period: period ?? ALL_TIME, actions, pairs, otherRows: others.rows });
  if (matching.revisions.length === 0) return matching;

  // Actions of other months are gathered too, and are not this statement's to change.
  for (const { row, action } of matching.lines) if (row && action) inPlay.add(action.key);
  const isOwn = ({ actionKey, before }: Revision): boolean =>
    inPlay.has(actionKey) || before.some(({ at }) => period && isWithin(at, period));
  return { ...matching, revisions: matching.revisions.filter(isOwn) };
}
