import { and, ne, notInArray, type SQL, sql } from "drizzle-orm";
import { anyOf, excluded } from "@/db/queries";
import { statementPairs } from "@/db/schema/finance";
import { type Store, storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import type { Pair } from "@/lib/domain/matching/model";
import type { Caller } from "@/lib/server/platform/caller";

const BATCH = 2000;

const { workspaceId, rowId, actionKey, account, tiedBy } = statementPairs;

/** The pairs that a statement may use. `rivals` are the accounts whose row ids have nothing to do with its own. */
export class KeptPairs {
  private isEmpty?: boolean;
  private readonly isOwn: SQL;

  constructor(
    private readonly caller: Caller,
    private readonly scope: { account: string; rivals: string[] },
  ) {
    this.isOwn = notInArray(account, scope.rivals);
  }

  private async read<Value>(values: readonly Value[], where: (batch: Value[]) => SQL): Promise<Pair[]> {
    const store = storeOf(this.caller.workspace);
    this.isEmpty ??= (await store.select({ one: sql`1` }).from(statementPairs).limit(1)).length === 0;
    const pairs: Pair[] = [];
    for (const [batch] of inBatches(this.isEmpty ? [] : values, BATCH)) {
      const found = await store
        .select({ rowId, actionKey, by: tiedBy })
        .from(statementPairs)
        .where(and(this.isOwn, where(batch)));
      pairs.push(...found);
    }
    return pairs;
  }

  ofRows(rows: readonly { id: string }[]): Promise<Pair[]> {
    const ids = rows.map(({ id }) => id);
    return this.read(ids, (batch) => anyOf(rowId, batch));
  }

  ofActions(keys: readonly Key[]): Promise<Pair[]> {
    return this.read(keys, (batch) => anyOf(actionKey, batch));
  }

  /** A row is tied to one action, so each new tie ends the row's earlier one. Of two in `pairs`, the later holds. */
  async keep(store: Store, pairs: readonly Pair[]): Promise<void> {
    const nameOf = (pair: Pair): string => (pair.by === "apart" ? `${pair.rowId} ${pair.actionKey}` : pair.rowId);
    for (const [batch] of inBatches([...new Map(pairs.map((pair) => [nameOf(pair), pair])).values()], BATCH)) {
      const tied = batch.flatMap((pair) => (pair.by === "apart" ? [] : pair.rowId));
      await store.delete(statementPairs).where(and(this.isOwn, anyOf(rowId, tied), ne(tiedBy, "apart")));
      await store
        .insert(statementPairs)
        .values(batch.map(({ by, ...pair }) => ({ ...pair, tiedBy: by, account: this.scope.account })))
        .onConflictDoUpdate({ target: [workspaceId, rowId, actionKey], set: { tiedBy: excluded(tiedBy) } });
    }
  }

  async forget(store: Store, rowIds: readonly string[]): Promise<void> {
    for (const [batch] of inBatches(rowIds, BATCH)) {
      await store.delete(statementPairs).where(and(this.isOwn, anyOf(rowId, batch)));
    }
  }
}
