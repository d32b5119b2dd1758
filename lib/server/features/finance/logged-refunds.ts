import { and, between, eq, gt, inArray, lte, or, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { type Action, type Effect, isInDoubt, isRunning, isUnsettled, startOf } from "@/lib/domain/action";
import { inBatches } from "@/lib/domain/collections";
import { type Envelope, type Key, ofType, timeOf } from "@/lib/domain/envelope";
import { foldAction, retractedIn } from "@/lib/domain/fold";
import { type LoggedEffect, type LoggedRefund, type ProviderRow, REFUND_KIND } from "@/lib/domain/matching/model";
import { SUGGESTION_REACH_MS } from "@/lib/domain/matching/suggest";
import { moneyOf } from "@/lib/domain/money";
import type { Span } from "@/lib/domain/zones";
import { type ActionRow, type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";

const FETCH_ROWS = 2000;
const FOLD_ACTIONS = 500;
/** Past this many references, one pass over the actions is quicker than the index. */
const INDEXED_REFERENCES = 200;

/** Who records what a webhook says. Any other provider's event is a statement's. */
export const WEBHOOKS = "system";

/** Where an action stands with the statement's account. */
export type Standing = (
  action: Pick<ActionRow, "tool" | "operation" | "kind">,
) => Pick<LoggedRefund, "isRefund" | "elsewhere">;

const readRows = compiled((given: Given<{ keys: Key[] }>) => {
  const { key, tool, operation, kind, targetKey, amountMinor, currency, at, effectAt } = actions;
  const { unknownAttempts, standingEffects, refs, attempts, state, paidMinor, paidCurrency } = actions;
  // The row then says all that matching needs, and its events need not be read.
  const isPlain = sql<boolean>`${unknownAttempts} = 0 and ${standingEffects} <= 1
    and coalesce(cardinality(${refs}), 0) <= ${standingEffects} and ${state} not in ('started', 'pending', 'reversed')
    and (${standingEffects} = 0 or ${attempts} <= 1
      and (${paidMinor}, ${paidCurrency}) is not distinct from (${amountMinor}, ${currency}))`;
  const reference = sql<string | null>`${refs}[1]`;
  return query
    .select({ key, tool, operation, kind, targetKey, amountMinor, currency, at, effectAt, reference, isPlain })
    .from(byKey(actions))
    .where(and(anyOf(key, given.keys), sql`${kind} is distinct from 'read'`));
});

function fromRow(row: Awaited<ReturnType<typeof readRows>>[number], standing: Standing): LoggedRefund {
  const amount = moneyOf(row.amountMinor, row.currency) ?? undefined;
  const at = (row.effectAt ?? row.at).getTime();
  const { isRefund, elsewhere } = standing(row);
  return {
    key: row.key,
    isRefund,
    elsewhere,
    targetKey: row.targetKey ?? undefined,
    amount,
    at,
    openAttempts: 0,
    effects: row.effectAt ? [{ reference: row.reference ?? undefined, amount, at, standing: true }] : [],
  };
}

export const returnOf = ({ standing, reversedAt, at }: Effect): number | undefined =>
  standing ? undefined : Date.parse(reversedAt ?? at);

const effectsOf = ({ effects }: Action): LoggedEffect[] =>
  effects.map((effect) => {
    const { reference, amount, at, standing } = effect;
    return { reference, amount, at: Date.parse(at), standing, returnedAt: returnOf(effect) };
  });

/** What statements have told the log of an action, and not taken back. */
function toldIn({ events }: LoadedAction): Envelope<"effect.confirmed" | "effect.reversed">[] {
  const retracted = retractedIn(events.map(({ envelope }) => envelope));
  return events
    .filter(ofType("effect.confirmed", "effect.reversed"))
    .map(({ envelope }) => envelope)
    .filter(({ source, by, seq }) => source === "provider" && by !== WEBHOOKS && !retracted.includes(seq));
}

function fromEvents(loaded: LoadedAction, standing: Standing, setsToldApart: boolean): LoggedRefund {
  const told = setsToldApart ? toldIn(loaded) : [];
  const untold = loaded.events.flatMap(({ envelope }) =>
    told.some(({ seq }) => seq === envelope.seq) ? [] : envelope,
  );
  const action = told.length > 0 ? foldAction(untold) : loaded.action;
  const { key, targetKey, amount, at, attempts } = action;
  const open = attempts.filter((attempt) => isRunning(attempt) || isUnsettled(attempt) || isInDoubt(attempt));
  const last = open.at(-1) ?? attempts.at(-1);
  return {
    key,
    ...standing(loaded.row),
    targetKey,
    amount,
    at: Date.parse((last && startOf(last)) || at),
    openAttempts: open.length,
    effects: effectsOf(action),
    pendingReferences: attempts.flatMap(({ reference }) => reference ?? []),
    current: told.length > 0 ? effectsOf(loaded.action) : undefined,
    told: told.map((event) => ({
      seq: event.seq,
      actionKey: key,
      reversal: event.event_type === "effect.reversed",
      reference: event.external_reference,
      amount: event.amount,
      at: Date.parse(event.effect_at ?? timeOf(event)),
    })),
  };
}

/** Gathers the actions that a set of rows could be about, each once. */
export class Gathering {
  readonly actions = new Map<Key, LoggedRefund>();

  /** Statements are matched afresh, with what they have told the log set apart. A webhook takes the log as it is. */
  constructor(
    private readonly caller: Caller,
    private readonly standing: Standing,
    private readonly setsToldApart: boolean,
  ) {}

  /** Adds these actions from their events, even if their rows look plain. */
  async fold(keys: readonly Key[]): Promise<void> {
    const unfolded = [...new Set(keys)].filter((key) => !this.actions.get(key)?.told);
    for (const [batch] of inBatches(unfolded, FOLD_ACTIONS)) {
      for (const loaded of await loadActions(this.caller, batch, { details: false })) {
        this.actions.set(loaded.action.key, fromEvents(loaded, this.standing, this.setsToldApart));
      }
    }
  }

  async add(keys: readonly Key[]): Promise<void> {
    const wanted = keys.filter((key) => !this.actions.has(key));
    const toFold: Key[] = [];
    for (const [batch] of inBatches(wanted, FETCH_ROWS)) {
      for (const row of await readRows(storeOf(this.caller.workspace), { keys: batch })) {
        if (row.isPlain) this.actions.set(row.key, fromRow(row, this.standing));
        else toFold.push(row.key);
      }
    }
    await this.fold(toFold);
  }

  private async addWhere(condition: SQL | undefined): Promise<void> {
    const found = await plannedAfresh(this.caller.workspace)
      .select({ key: actions.key })
      .from(actions)
      .where(condition);
    await this.add(found.map(({ key }) => key));
  }

  /** The refunds that were paid in a period, or may have been. */
  addRefundsNear({ start, end }: Span): Promise<void> {
    const [from, to] = [new Date(start - SUGGESTION_REACH_MS), new Date(end + SUGGESTION_REACH_MS)];
    const isOpen = and(inArray(actions.state, ["started", "pending", "unknown"]), lte(actions.at, to));
    // `effectAt` is only the first effect's time.
    const isNear = or(between(actions.effectAt, from, to), gt(actions.standingEffects, 1), isOpen);
    return this.addWhere(and(eq(actions.kind, REFUND_KIND), isNear));
  }

  /** The actions that these rows point to, however old: by reference, by action id or by payment. */
  async addPointedTo(rows: readonly ProviderRow[]): Promise<void> {
    const known = new Set<string | undefined>();
    for (const { effects } of this.actions.values()) for (const { reference } of effects) known.add(reference);
    const open = rows.filter(({ reference, id }) => !known.has(reference ?? id));
    if (open.length === 0) return;

    const references = open.flatMap(({ reference, id }) => (reference ? [reference, id] : id));
    const list = sql`${sql.param(references)}::text[]`;
    await this.addWhere(
      references.length > INDEXED_REFERENCES
        ? sql`exists (select from unnest(${actions.refs}) as own where own = any(${list}))`
        : sql`${actions.refs} && ${list}`,
    );
    await this.add(open.flatMap(({ actionKey }) => actionKey ?? []));
    const payments = [...new Set(open.flatMap(({ paymentKeys }) => paymentKeys))];
    if (payments.length > 0) await this.addWhere(anyOf(actions.targetKey, payments));
  }
}
