import { count, desc, isNotNull, type Placeholder, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import type { Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { tookEffect } from "@/lib/domain/took-effect";
import { type Lot, type Totals, totalsFrom } from "@/lib/domain/totals";
import { formatCount } from "@/lib/domain/words";
import { loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";

// Every total over actions is read here, whichever actions they are.

/** How many actions with unlike effects are folded for one total. */
const MOST_FOLDED = 200;

const { kind, state, timed, standingEffects, paidMinor, paidCurrency, amountMinor, currency } = actions;

const hasEffect = sql<boolean>`${standingEffects} > 0`;

/** Its effects are not each what was asked for. They may be in several currencies, of which its row sums only one. */
const isUneven = sql`${standingEffects} > 1 and ${paidMinor} is distinct from ${amountMinor}::numeric * ${standingEffects}`;

/** The actions that meet the condition, or the newest `most` of them, in lots. Each lot is within one `part`, such as a slot. */
export function lotsOf<Part>(source: typeof actions, condition: SQL | undefined, part: SQL<Part>, most?: Placeholder) {
  const all = query
    .select({
      kind,
      state,
      timed,
      part: part.as("part"),
      corrects: sql<boolean>`${isNotNull(actions.compensatesKey)}`.as("corrects"),
      isFlagged: sql<boolean>`${isNotNull(actions.findingKinds)}`.as("is_flagged"),
      tookEffect: hasEffect.as("took_effect"),
      unevenKey: sql<Key | null>`case when ${isUneven} then ${actions.key} end`.as("uneven_key"),
      currency: sql<string | null>`case when ${hasEffect} then ${paidCurrency} else ${currency} end`.as("its_currency"),
      minor: sql`case when ${hasEffect} then ${paidMinor} else ${amountMinor} end`.as("its_minor"),
    })
    .from(source)
    .where(condition)
    .$dynamic();
  const each = (most ? all.orderBy(desc(actions.at)).limit(most) : all).as("each_action");
  const alike = {
    ...{ kind: each.kind, state: each.state, timed: each.timed, part: each.part, corrects: each.corrects },
    ...{ tookEffect: each.tookEffect, isFlagged: each.isFlagged, unevenKey: each.unevenKey, currency: each.currency },
  };
  return query
    .select({ ...alike, count: count(), minor: sql<number | null>`sum(${each.minor})::float8` })
    .from(each)
    .groupBy(...(Object.values(alike) as SQLWrapper[] as SQL[]));
}

interface LotRow extends Omit<Lot, "sums"> {
  unevenKey: Key | null;
  currency: string | null;
  minor: number | null;
}

/** Gives a function that adds up any of these rows. `most` is what they were read with. */
export async function adderFor(caller: Caller, rows: LotRow[], most: number): Promise<(some: LotRow[]) => Totals> {
  const uneven = rows.flatMap(({ unevenKey }) => unevenKey ?? []);
  const folded = await loadActions(caller, uneven.slice(0, MOST_FOLDED), { details: false });
  const exact = new Map<Key | null, Lot["sums"]>(folded.map(({ action }) => [action.key, tookEffect(action).totals]));
  const toLot = (row: LotRow): Lot => ({
    ...row,
    sums: exact.get(row.unevenKey) ?? [moneyOf(row.minor, row.currency) ?? []].flat(),
  });
  const caveats = [
    rows.reduce((sum, row) => sum + row.count, 0) >= most &&
      `Only the newest ${formatCount(most)} actions are added up.`,
    uneven.length > MOST_FOLDED && "An action that took effect in several currencies may count in only one of them.",
  ];
  const caveat = caveats.filter(Boolean).join(" ") || undefined;
  return (some) => ({ ...totalsFrom(some.map(toLot)), caveat });
}
