import type { Money } from "@/sdk/src/contract";
import { isUnit } from "../money";
import { capitalize, spaced } from "../words";
import type { EntryType } from "./entries";
import { ENTRY_LABELS, type Figure } from "./figures";

type Place = Pick<Figure, "kind" | "account">;

const expense = ({ kind }: Place): string => `${capitalize(spaced(kind))} expense`;
const clearing = ({ account }: Place): string => `Provider clearing: ${account}`;
const receivable = (): string => "Duplicates receivable";
const received = (): string => "Recoveries received";
const losses = (): string => "Duplicates written off";

const SIDES: Record<EntryType, [debit: (place: Place) => string, credit: (place: Place) => string]> = {
  paid: [expense, clearing],
  returned: [clearing, expense],
  duplicated: [receivable, expense],
  recovered: [received, receivable],
  written_off: [losses, receivable],
  recovered_otherwise: [received, expense],
};

/** The two ledger accounts of an entry. A negative one moves its money the other way. */
export function sidesOf(entry: Place & Pick<Figure, "type" | "minor">): { debit: string; credit: string } {
  const [debit, credit] = SIDES[entry.type];
  return entry.minor < 0
    ? { debit: credit(entry), credit: debit(entry) }
    : { debit: debit(entry), credit: credit(entry) };
}

export interface JournalLine {
  ledgerAccount: string;
  currency: string;
  debit?: Money;
  credit?: Money;
  description: string;
}

/** Two lines for each figure that is money. Units have no value in the books. */
export function journalOf(figures: readonly Figure[]): JournalLine[] {
  return figures.flatMap((figure) => {
    const { type, kind, account, currency, minor, adjusts } = figure;
    if (isUnit(currency) || minor === 0) return [];
    const amount = { minor: Math.abs(minor), currency };
    const description = `${ENTRY_LABELS[type]}: ${spaced(kind)}, ${account}${adjusts ? " (adjusts a closed month)" : ""}`;
    const { debit, credit } = sidesOf(figure);
    return [
      { ledgerAccount: debit, currency, debit: amount, description },
      { ledgerAccount: credit, currency, credit: amount, description },
    ];
  });
}
