import type { Money } from "@/sdk/src/contract";
import { isUnit } from "../money";
import { compareText } from "../order";
import { capitalize, spaced } from "../words";
import { MONEY_KINDS } from "./accounts";
import type { EntryType } from "./entries";

/** The sum of like entries. */
export interface Figure extends Money {
  type: EntryType;
  kind: string;
  account: string;
  /** They mend a closed month. */
  adjusts: boolean;
  count: number;
}

export type Selection = Partial<Omit<Figure, "minor" | "count">>;

export const ENTRY_LABELS: Record<EntryType, string> = {
  paid: "Paid",
  returned: "Returned by the provider",
  duplicated: "Duplicated",
  recovered: "Recovered",
  written_off: "Written off",
  recovered_otherwise: "Other money recovered",
};

/** What a report calls the payments of one kind. */
export const kindLabel = (kind: string): string =>
  MONEY_KINDS.includes(kind) ? `${capitalize(kind)}s` : capitalize(spaced(kind));

export type Weights = Partial<Record<EntryType, number>>;

/** What left the providers' accounts for good. */
export const NET_PAID: Weights = { paid: 1, returned: -1 };
/** What customers were paid twice and have not given back, short of what was written off. */
export const OUTSTANDING: Weights = { duplicated: 1, recovered: -1, written_off: -1 };

export const typesIn = (weights: Weights): EntryType[] => Object.keys(weights) as EntryType[];

/** Adds up the figures of one currency or unit. */
export function sumOf(
  figures: readonly Figure[],
  weights: Weights,
  selection: Selection & { currency: string },
): number {
  const wanted = Object.entries(selection).filter(([, value]) => value !== undefined);
  return figures
    .filter((figure) => wanted.every(([name, value]) => figure[name as keyof Selection] === value))
    .reduce((sum, { type, minor }) => sum + minor * (weights[type] ?? 0), 0);
}

export const valuesOf = <Name extends string>(items: readonly Record<Name, string>[], name: Name): string[] =>
  [...new Set(items.map((item) => item[name]))].sort(compareText);

/** Currencies first, then units such as miles. */
export const currenciesOf = (items: readonly { currency: string }[]): string[] =>
  valuesOf(items, "currency").sort((a, b) => Number(isUnit(a)) - Number(isUnit(b)));
