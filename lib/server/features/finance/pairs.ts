import { isRead } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import type { Line, Pair } from "@/lib/domain/matching/model";
import { loadActions } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { applyStatement, inTurn, matchStatement, savedStatement } from "./reconcile";
import { getRun, type Run, savedLines } from "./runs";

/** A suggestion as a person saw it. */
export interface SeenPair {
  rowId: string;
  actionKey: Key;
  further: boolean;
}

const stale = (): Refusal =>
  new Refusal(409, "run_changed", "The log has changed since this was shown. Choose “Match again”, then look again.");

/** Pairs are chosen from a fresh match, so that an old page cannot make a duplicate of a refund that now has its row. */
async function addPairs(caller: Caller, runId: string, choose: (lines: Line[]) => Pair[]): Promise<Run> {
  return inTurn(caller, async (tx) => {
    const run = await getRun(caller, runId);
    if (run.draft) throw new Refusal(409, "dry_run", "This is a dry run. Apply it before you confirm its pairs.");
    const statement = await savedStatement(caller, run);
    const newPairs = choose((await matchStatement(caller, statement)).lines);
    return applyStatement(tx, caller, statement, { newPairs });
  });
}

export async function confirmPairs(caller: Caller, runId: string, seen: readonly SeenPair[]): Promise<Run> {
  authorize(caller, "finance:work");
  return addPairs(caller, runId, (lines) => {
    const suggestions = new Map(
      lines.flatMap(({ row, suggestion }) => (row && suggestion ? [[row.id, suggestion]] : [])),
    );
    return seen.map(({ rowId, actionKey, further }) => {
      const now = suggestions.get(rowId);
      if (now?.action.key !== actionKey || now.further !== further) throw stale();
      return { rowId, actionKey, reference: now.effect ? (now.effect.reference ?? null) : rowId };
    });
  });
}

/** Confirms every suggestion of the saved run that is close in time and has no rival. */
export async function confirmClearPairs(caller: Caller, runId: string): Promise<Run> {
  authorize(caller, "finance:work");
  const { id } = await getRun(caller, runId);
  const seen: SeenPair[] = [];
  for (let lines = await savedLines(caller, id, "suggested"); lines.length > 0; ) {
    for (const { row, log, suggestion } of lines) {
      if (row && log && suggestion?.clear) seen.push({ rowId: row.id, actionKey: log.actionKey, further: false });
    }
    lines = await savedLines(caller, id, "suggested", { after: lines.at(-1)?.place });
  }
  return confirmPairs(caller, id, seen);
}

/** Ties a row to an action that a person names. If that action has its refund already, the row is a duplicate. */
export async function pairByHand(caller: Caller, runId: string, rowId: string, actionId: string): Promise<Run> {
  authorize(caller, "finance:work");
  const actionKey = keysOf(caller.workspace).id(actionId);
  const [found] = await loadActions(caller, [actionKey], { details: false });
  if (!found || isRead(found.action)) throw notFound("action that changes anything");
  return addPairs(caller, runId, (lines) => {
    const line = lines.find(({ row }) => row?.id === rowId);
    if (!line || line.action || line.outcome === "outside_period") throw stale();
    return [{ rowId, actionKey, reference: rowId }];
  });
}
