import type { Money } from "@/sdk/src/contract";
import { type Dealings, excessOf, settle } from "./case";

export const ENTRY_TYPES = [
  "paid",
  "returned",
  "duplicated",
  "recovered",
  "written_off",
  "recovered_otherwise",
] as const;
export type EntryType = (typeof ENTRY_TYPES)[number];

/** One movement between two accounts, which its type names. Only an adjustment is ever negative. */
export interface Entry extends Money {
  type: EntryType;
  /** When it happened. */
  at: number;
  reference?: string;
}

/** Hands out a list of amounts, in pieces and in order. */
function dealer(whole: readonly Entry[]): (type: EntryType, minor: number) => Entry[] {
  const left = whole.map((entry) => ({ ...entry }));
  return (type, minor) => {
    let wanted = minor;
    return left.flatMap((entry) => {
      const piece = Math.min(wanted, entry.minor);
      entry.minor -= piece;
      wanted -= piece;
      return piece > 0 ? { ...entry, type, minor: piece } : [];
    });
  };
}

/** All that the books hold of one action. What settles a duplicate without a date of its own takes the duplicate's. */
export function entriesOf(dealings: Dealings): Entry[] {
  const excess = excessOf(dealings);
  const entries: Entry[] = [];
  for (const { amount, at, reference, returnedAt } of dealings.isMoneyOut ? dealings.payments : excess) {
    entries.push({ type: "paid", ...amount, at, reference });
    if (returnedAt !== undefined)
      entries.push({ type: "returned", ...amount, at: Math.max(at, returnedAt), reference });
  }
  const corrections = dealings.corrections
    .filter(({ standing }) => standing)
    .map(({ amount, at, reference }): Entry => ({ type: "recovered_otherwise", ...amount, at, reference }));
  const balance = settle(dealings);
  if (!balance) return dealings.isMoneyOut ? [...entries, ...corrections] : [];

  const ofExcess = dealer(excess.map(({ amount, at, reference }) => ({ type: "paid", ...amount, at, reference })));
  ofExcess("paid", balance.owed);
  const duplicated = ofExcess("duplicated", balance.duplicated);
  const ofDuplicated = dealer(duplicated);
  const ofCorrections = dealer(corrections.filter(({ currency }) => currency === balance.currency));
  const corrected = balance.recovered - balance.declared;
  ofDuplicated("recovered", corrected);
  return [
    ...entries,
    ...duplicated,
    ...ofCorrections("recovered", corrected),
    ...ofDuplicated("recovered", balance.declared),
    ...ofDuplicated("written_off", balance.writtenOff),
    ...ofCorrections("recovered_otherwise", balance.beyond),
    ...corrections.filter(({ currency }) => currency !== balance.currency),
  ];
}

/** What must be added to an action's sealed entries, for them to come to what is now known of the closed months. */
export function adjustmentsOf(known: readonly Entry[], sealed: readonly Entry[]): Entry[] {
  const nameOf = ({ type, currency, reference, at }: Entry): string => `${type} ${currency} ${reference} ${at}`;
  const net = (entries: readonly Entry[], groupOf: (entry: Entry) => string): Entry[] => {
    const sums = new Map<string, Entry>();
    for (const entry of entries) {
      const sum = sums.get(groupOf(entry));
      sums.set(groupOf(entry), sum ? { ...sum, minor: sum.minor + entry.minor } : entry);
    }
    return [...sums.values()].filter(({ minor }) => minor !== 0);
  };
  const changed = net([...known, ...sealed.map((entry) => ({ ...entry, minor: -entry.minor }))], nameOf);
  // An entry that only got another time or reference cancels out here.
  return net(changed, ({ type, currency }) => `${type} ${currency}`);
}
