import type { Money, State } from "@/sdk/src/contract";
import { sumInWords, totalsOf } from "./took-effect";
import { formatCount, spaced } from "./words";

// What a set of actions comes to. Each kind is summed apart, since a refund and a cancelled order's worth are not the
// same money, and so is each currency.

/** Actions that are alike in all that their totals depend on. */
export interface Lot {
  kind: string | null;
  state: State;
  /** They undo or make up for other actions. */
  corrects: boolean;
  /** They have a standing effect. */
  tookEffect: boolean;
  count: number;
  /** What took effect or, if nothing did, what was asked for. Empty if they have no amount. */
  sums: Money[];
}

export interface Sum {
  count: number;
  /** The largest figure first. */
  sums: Money[];
  /** How many of them are in none of the sums. */
  withoutAmount: number;
}

export interface KindSum extends Sum {
  /** Null for calls of tools outside the catalogue. */
  kind: string | null;
  corrects: boolean;
}

export interface Totals {
  actions: number;
  reads: number;
  /** What took effect: the kinds with money first, then the commonest, and corrections after all others. */
  tookEffect: KindSum[];
  /** What may have taken effect, or may yet, by what was asked for. */
  unsettled: Sum;
  waiting: Sum;
  /** Why the figures may fall short, as a sentence. Without it they are exact. */
  caveat?: string;
}

export const UNSETTLED: readonly State[] = ["unknown", "started", "pending"];

const countOf = (lots: readonly Lot[]): number => lots.reduce((sum, { count }) => sum + count, 0);

const sumOf = (lots: readonly Lot[]): Sum => ({
  count: countOf(lots),
  sums: totalsOf(lots.flatMap(({ sums }) => sums)).sort(
    (a, b) => b.minor - a.minor || a.currency.localeCompare(b.currency),
  ),
  withoutAmount: countOf(lots.filter(({ sums }) => sums.length === 0)),
});

const byWeight = (a: KindSum, b: KindSum): number =>
  Number(a.corrects) - Number(b.corrects) ||
  Number(b.sums.length > 0) - Number(a.sums.length > 0) ||
  b.count - a.count ||
  `${a.kind}`.localeCompare(`${b.kind}`);

export function totalsFrom(lots: readonly Lot[]): Totals {
  // A call outside the catalogue may be a read, for all that is known, unless it has an amount or waits for a person.
  const changes = lots.filter(({ kind, sums, state }) =>
    kind === null ? sums.length > 0 || state === "awaiting_approval" : kind !== "read",
  );
  const effective = changes.filter(({ tookEffect }) => tookEffect);
  const others = changes.filter(({ tookEffect }) => !tookEffect);
  const kinds = new Map(effective.map(({ kind, corrects }) => [`${corrects} ${kind}`, { kind, corrects }]));
  return {
    actions: countOf(lots),
    reads: countOf(lots.filter(({ kind }) => kind === "read")),
    tookEffect: [...kinds.values()]
      .map((one) => ({
        ...one,
        ...sumOf(effective.filter(({ kind, corrects }) => kind === one.kind && corrects === one.corrects)),
      }))
      .sort(byWeight),
    unsettled: sumOf(others.filter(({ state }) => UNSETTLED.includes(state))),
    waiting: sumOf(others.filter(({ state }) => state === "awaiting_approval")),
  };
}

export const kindWords = ({ kind, corrects }: KindSum): string =>
  `${kind === null ? "uncatalogued call" : spaced(kind)}${corrects ? " (correction)" : ""}`;

/** "$96.00 refund, 2 × email" */
export const tookEffectWords = (kinds: readonly KindSum[]): string =>
  kinds
    .map((one) => {
      const noun = one.corrects ? "correction" : kindWords(one);
      if (one.sums.length === 0) return one.count > 1 ? `${formatCount(one.count)} × ${noun}` : noun;
      return `${one.withoutAmount > 0 ? "at least " : ""}${sumInWords(one.sums)} ${noun}`;
    })
    .join(", ");
