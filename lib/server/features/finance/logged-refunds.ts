import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { type Action, isInDoubt, isRunning, isUnsettled, startOf } from "@/lib/domain/action";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { type LoggedRefund, type Pair, type ProviderRow, REFUND_KIND } from "@/lib/domain/matching/model";
import { SUGGESTION_REACH_MS } from "@/lib/domain/matching/suggest";
import { moneyOf } from "@/lib/domain/money";
import type { Span } from "@/lib/domain/zones";
import { type ActionRow, loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";

const FETCH_ROWS = 2000;
const FOLD_ACTIONS = 500;
/** Past this many references, one pass over the actions is quicker than the index. */
const INDEXED_REFERENCES = 200;

interface Stored
  extends Pick<
    ActionRow,
    | "key"
    | "kind"
    | "targetKey"
    | "amountMinor"
    | "currency"
    | "paidMinor"
    | "paidCurrency"
    | "refs"
    | "at"
    | "effectAt"
  > {
  /** The row says all that matching needs, so its events need not be read. */
  isPlain: boolean;
}

function fromRow(row: Stored): LoggedRefund {
  const amount = moneyOf(row.amountMinor, row.currency) ?? undefined;
  const paidAsAsked = row.paidMinor === row.amountMinor && row.paidCurrency === row.currency;
  const paid = paidAsAsked ? amount : (moneyOf(row.paidMinor, row.paidCurrency) ?? undefined);
  const at = (row.effectAt ?? row.at).getTime();
  return {
    key: row.key,
    isRefund: row.kind === REFUND_KIND,
    targetKey: row.targetKey ?? undefined,
    amount,
    at,
    openAttempts: 0,
    effects: row.effectAt ? [{ reference: row.refs?.[0], amount: paid, at, standing: true }] : [],
  };
}

function fromAction({ key, kind, targetKey, amount, at, attempts, effects }: Action): LoggedRefund {
  const open = attempts.filter((attempt) => isRunning(attempt) || isUnsettled(attempt) || isInDoubt(attempt));
  const last = open.at(-1) ?? attempts.at(-1);
  return {
    key,
    isRefund: kind === REFUND_KIND,
    targetKey,
    amount,
    at: Date.parse((last && startOf(last)) || at),
    openAttempts: open.length,
    effects: effects.map(({ reference, amount, at, standing }) => ({
      reference,
      amount,
      at: Date.parse(at),
      standing,
    })),
    pendingReferences: attempts.flatMap(({ reference }) => reference ?? []),
  };
}

/** Gathers the actions that a set of rows could be about, each once. */
class Gathering {
  readonly actions = new Map<Key, LoggedRefund>();

  constructor(private readonly caller: Caller) {}

  /** Adds the actions `a` that meet a condition. */
  async add(condition: Fragment, joins: Fragment = sql()``): Promise<void> {
    const toFold = new Set<Key>();
    const batches = sql()<Stored[]>`
      select a.key, a.kind, a.target_key, a.amount_minor, a.currency, a.paid_minor, a.paid_currency, a.refs, a.at,
        a.effect_at, a.unknown_attempts = 0 and a.standing_effects <= 1
          and coalesce(cardinality(a.refs), 0) <= a.standing_effects and (a.standing_effects = 0 or a.attempts <= 1)
          and a.state not in ('started', 'pending', 'reversed') as is_plain
      from actions a ${joins}
      where a.workspace_id = ${this.caller.workspace.id} and a.kind is distinct from 'read' and ${condition}`;
    for await (const rows of batches.cursor(FETCH_ROWS)) {
      for (const row of rows) {
        if (this.actions.has(row.key)) continue;
        if (row.isPlain) this.actions.set(row.key, fromRow(row));
        else toFold.add(row.key);
      }
    }
    const keys = [...toFold];
    for (const [batch] of inBatches(keys, FOLD_ACTIONS)) {
      const loaded = await loadActions(this.caller, batch, { details: false });
      for (const { action } of loaded) this.actions.set(action.key, fromAction(action));
    }
  }

  /** Adds the actions whose `column` is one of `values`. */
  async addWith(column: Fragment, values: readonly string[], joins: Fragment = sql()``): Promise<void> {
    if (values.length === 0) return;
    const wanted = sql()`${joins} join unnest(${[...new Set(values)]}::text[]) as wanted (value) on wanted.value = ${column}`;
    await this.add(sql()`true`, wanted);
  }

  addWithReferences(references: readonly string[]): Promise<void> | undefined {
    const pool = sql();
    if (references.length > INDEXED_REFERENCES) {
      return this.addWith(pool`own.reference`, references, pool`cross join unnest(a.refs) as own (reference)`);
    }
    return references.length > 0 ? this.add(pool`a.refs && ${references}::text[]`) : undefined;
  }

  /** The rows whose reference no action here has. */
  unexplained(rows: readonly ProviderRow[]): ProviderRow[] {
    const known = new Set<string | undefined>();
    for (const { effects } of this.actions.values()) for (const { reference } of effects) known.add(reference);
    return rows.filter(({ reference, id }) => !known.has(reference ?? id));
  }
}

function refundsNear({ start, end }: Span): Fragment {
  const [from, to] = [new Date(start - SUGGESTION_REACH_MS), new Date(end + SUGGESTION_REACH_MS)];
  // `effect_at` is only the first effect's time.
  return sql()`a.kind = ${REFUND_KIND} and (a.effect_at between ${from} and ${to} or a.standing_effects > 1
    or (a.state in ('started', 'pending', 'unknown') and a.at <= ${to}))`;
}

async function pairsWith(caller: Caller, column: "row_id" | "action_key", values: string[]): Promise<Pair[]> {
  if (values.length === 0) return [];
  const pool = sql();
  return pool<Pair[]>`
    select row_id, action_key, reference from statement_pairs
    join unnest(${values}::text[]) as wanted (value) on wanted.value = ${pool(column)}
    where workspace_id = ${caller.workspace.id}`;
}

export interface Logged {
  actions: LoggedRefund[];
  pairs: Pair[];
}

/** The period's refunds, and any other action that these rows or `newPairs` point to, however old. */
export async function loadLogged(
  caller: Caller,
  rows: readonly ProviderRow[],
  { period, newPairs = [] }: { period?: Span; newPairs?: readonly Pair[] },
): Promise<Logged> {
  const pool = sql();
  const gathering = new Gathering(caller);
  if (period) await gathering.add(refundsNear(period));

  const open = gathering.unexplained(rows);
  const [anyPair] = await pool`select from statement_pairs where workspace_id = ${caller.workspace.id} limit 1`;
  const rowPairs = await pairsWith(caller, "row_id", anyPair ? open.map(({ id }) => id) : []);
  await gathering.addWithReferences(open.flatMap(({ reference, id }) => (reference ? [reference, id] : id)));
  const named = [...open, ...rowPairs, ...newPairs].flatMap(({ actionKey }) => actionKey ?? []);
  await gathering.addWith(
    pool`a.key`,
    named.filter((key) => !gathering.actions.has(key)),
  );
  await gathering.addWith(
    pool`a.target_key`,
    open.flatMap(({ paymentKeys }) => paymentKeys),
  );

  const pairs = await pairsWith(caller, "action_key", anyPair ? [...gathering.actions.keys()] : []);
  return { actions: [...gathering.actions.values()], pairs: [...pairs, ...newPairs] };
}
