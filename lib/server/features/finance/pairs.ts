import { type Action, startOf } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import { type Pair, type ProviderRow, REFUND_KIND } from "@/lib/domain/matching/model";
import { changeOf } from "@/lib/domain/matching/revise";
import { SUGGESTION_REACH_MS } from "@/lib/domain/matching/suggest";
import { spaced, toolName } from "@/lib/domain/words";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, notFound, type Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { moved, refuseIfMoved } from "@/lib/server/platform/versions";
import { type Subject, subjectsByKey } from "../findings/subject";
import { type Scope, scopeOf } from "./matching";
import { required } from "./notes";
import { type Matched, matchSaved, settle } from "./reconcile";
import { type Consequence, consequenceOf } from "./revisions";
import { getStandingRun, linesOf, lineWithRow, type Run } from "./runs";

/** A suggestion as a person saw it. */
export interface SeenPair {
  rowId: string;
  actionKey: Key;
  further: boolean;
}

const stale = (): Refusal =>
  moved(
    { what: "This run or the log has changed since this was shown. Choose “Match again”, then look again." },
    "run_changed",
  );

/** Pairs are checked against a fresh match, so that an old page cannot make a duplicate of a refund that now has its row. */
export async function confirmPairs(caller: Caller, runId: string, seen: readonly SeenPair[]): Promise<Run> {
  authorize(caller, "finance:work");
  return settle(caller, async () => {
    const run = await getStandingRun(caller, runId);
    const { lines } = await matchSaved(caller, run);
    const suggestions = new Map(
      lines.flatMap(({ row, suggestion }) => (row && suggestion ? [[row.id, suggestion]] : [])),
    );
    const edits = seen.map(({ rowId, actionKey, further }): Pair => {
      const now = suggestions.get(rowId);
      if (now?.action.key !== actionKey || now.further !== further) throw stale();
      return { rowId, actionKey, by: "pair" };
    });
    return matchSaved(caller, run, edits);
  });
}

/** Confirms the suggestions that are close in time and have no rival, but for the rows in `except`. `shown` is how many there were. */
export async function confirmClearPairs(
  caller: Caller,
  runId: string,
  { except = [], shown }: { except?: readonly string[]; shown?: number } = {},
): Promise<Run> {
  authorize(caller, "finance:work");
  const { id, summary } = await getStandingRun(caller, runId);
  if (shown !== undefined && shown !== summary.clear) throw stale();
  const unticked = new Set(except);
  const seen: SeenPair[] = [];
  for await (const lines of linesOf(caller, id, ["suggested"])) {
    for (const { row, log, suggestion } of lines) {
      if (!row || !log || !suggestion?.clear || unticked.has(row.id)) continue;
      seen.push({ rowId: row.id, actionKey: log.actionKey, further: false });
    }
  }
  return confirmPairs(caller, id, seen);
}

const firstTried = ({ attempts, at }: Action): number => Date.parse((attempts[0] && startOf(attempts[0])) || at);

/** Why a row cannot be this action's refund, if it cannot. */
function objection(row: ProviderRow, loaded: LoadedAction, scope: Scope): string | undefined {
  const { action } = loaded;
  const { kind, amount, attempts, effects, state } = action;
  if (kind !== REFUND_KIND) return `That is a call of ${toolName(action)}, which the catalogue does not call a refund.`;
  const { elsewhere } = scope.standing(loaded.row);
  if (elsewhere) return `That refund is paid from the account ${elsewhere}, and this statement is of ${scope.account}.`;
  if (attempts.length + effects.length === 0)
    return `That refund was never sent to the provider: it is ${spaced(state)}.`;
  if (amount && !row.mayBeConverted && amount.currency !== row.amount.currency) {
    return `That refund is in ${amount.currency}, and this row in ${row.amount.currency}.`;
  }
  if (action.timed && row.at < firstTried(action) - SUGGESTION_REACH_MS)
    return "This row is from before that refund was sent.";
  return undefined;
}

/** One person's word on one row, and what would follow from it for the whole run. */
interface Edit {
  run: Run;
  pair: Pair;
  matched: Matched;
}

const tieOf = ({ lines }: Matched, rowId: string): Key | undefined =>
  lines.find(({ row }) => row?.id === rowId)?.action?.key;

async function pairing(caller: Caller, runId: string, rowId: string, actionId: string): Promise<Edit> {
  authorize(caller, "finance:work");
  const run = await getStandingRun(caller, runId);
  const { row, by, outcome } = (await lineWithRow(caller, run.id, rowId)) ?? {};
  if (!row || by || outcome === "outside_period") throw stale();
  const actionKey = keysOf(caller.workspace).id(actionId);
  const [found] = await loadActions(caller, [actionKey], { details: false });
  if (!found) throw notFound("action");
  const scope = await scopeOf(caller, run.account);
  const why = objection(row, found, scope);
  if (why) throw invalid(why);

  const pair: Pair = { rowId, actionKey, by: "pair" };
  const matched = await matchSaved(caller, run, [pair]);
  if (tieOf(matched, rowId) !== actionKey) throw invalid("The row's own reference or metadata names another action.");
  return { run, pair, matched };
}

async function unpairing(caller: Caller, runId: string, rowId: string): Promise<Edit> {
  authorize(caller, "finance:work");
  const run = await getStandingRun(caller, runId);
  const { row, by, log } = (await lineWithRow(caller, run.id, rowId)) ?? {};
  if (!row || !by || !log) throw moved({ what: "This row is no longer paired with an action." }, "run_changed");
  const pair: Pair = { rowId, actionKey: log.actionKey, by: "apart" };
  const matched = await matchSaved(caller, run, [pair]);
  if (tieOf(matched, rowId) === log.actionKey) {
    throw invalid("The agent or a webhook gave this very reference, so the row is this action's.");
  }
  return { run, pair, matched };
}

export interface PairPreview extends Consequence {
  action?: Subject;
}

async function previewOf(caller: Caller, { pair, matched }: Edit): Promise<PairPreview> {
  const action = (await subjectsByKey(caller.workspace.id, [pair.actionKey])).get(pair.actionKey);
  return { ...(await consequenceOf(caller, matched.revisions)), action };
}

const asShown = (basedOn: string | undefined, { matched }: Edit): Promise<void> =>
  refuseIfMoved(basedOn, changeOf(matched.revisions).version, () => ({
    what: "The action has changed since this was shown, and the step would now do something else.",
  }));

export const previewPair = async (
  caller: Caller,
  runId: string,
  rowId: string,
  actionId: string,
): Promise<PairPreview> => previewOf(caller, await pairing(caller, runId, rowId, actionId));

/** Ties a row to an action that a person names. If that action has its refund already, the row is a duplicate. */
export function pairByHand(
  caller: Caller,
  runId: string,
  rowId: string,
  actionId: string,
  basedOn?: string,
): Promise<Run> {
  return settle(caller, async () => {
    const edit = await pairing(caller, runId, rowId, actionId);
    await asShown(basedOn, edit);
    return edit.matched;
  });
}

export const previewUnpair = async (caller: Caller, runId: string, rowId: string): Promise<PairPreview> =>
  previewOf(caller, await unpairing(caller, runId, rowId));

/** Takes back a row's tie to an action, and all that it told the log. The two are never tied again unasked. */
export async function unpair(
  caller: Caller,
  runId: string,
  rowId: string,
  given: { reason: string; basedOn?: string },
): Promise<Run> {
  const reason = required(given.reason);
  const prepare = async (): Promise<Matched> => {
    const edit = await unpairing(caller, runId, rowId);
    await asShown(given.basedOn, edit);
    const fields = { action_key: edit.pair.actionKey, data: { run: edit.run.id, row: rowId } };
    await change(caller, (book) => book.append(staffEvent(caller, "statement.unpaired", fields, { reason })));
    return edit.matched;
  };
  return settle(caller, prepare, { reason });
}
