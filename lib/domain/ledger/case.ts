import type { Money } from "@/sdk/src/contract";
import type { Outcome } from "../finding-text";

export interface Payment {
  reference?: string;
  amount: Money;
  at: number;
  /** When the provider gave the money back. */
  returnedAt?: number;
}

/** Money that came back through an action that `compensates` this one. */
export interface Correction {
  reference?: string;
  amount: Money;
  at: number;
  standing: boolean;
  /** The places in the log at which it was first and last heard of. */
  firstSeq: number;
  lastSeq: number;
}

/** An outcome that was given to the case, and not taken back. */
export interface Ruling {
  seq: number;
  outcome: Outcome;
  /** The whole excess at the time. */
  excess: number;
  /** For `recovered`: how much had come back in all. */
  minor?: number;
}

/** What the log says of one action's money. */
export interface Dealings {
  /** It is of a kind that the books follow. Of any other, they hold only what was paid twice. */
  isMoneyOut: boolean;
  payments: Payment[];
  /** It repeats an earlier action, so even its first payment is one too many. */
  isTwin: boolean;
  corrections: Correction[];
  rulings: Ruling[];
}

/** Where a case's money is, in minor units. `duplicated` is always `recovered + writtenOff + open`. */
export interface CaseBalance {
  currency: string;
  /** The part of the excess that the customer turned out to be owed. */
  owed: number;
  duplicated: number;
  recovered: number;
  /** The part of `recovered` that rests on an outcome alone, with no correction to show for it. */
  declared: number;
  writtenOff: number;
  open: number;
  /** What corrections brought back over and above `duplicated`. */
  beyond: number;
}

/** The payments that were one too many: all that stand but the first to be paid. */
export function excessOf<Paid extends Payment>({ payments, isTwin }: { payments: Paid[]; isTwin: boolean }): Paid[] {
  const standing = payments.filter(({ returnedAt }) => returnedAt === undefined).sort((a, b) => a.at - b.at);
  const excess = standing.slice(isTwin ? 0 : 1);
  return excess.filter(({ amount }) => amount.currency === excess[0]?.amount.currency && amount.minor > 0);
}

const sumOf = (items: readonly { amount: Money }[]): number => items.reduce((sum, { amount }) => sum + amount.minor, 0);

const upTo = (minor: number, most: number): number => Math.max(0, Math.min(minor, most));

/** Each ruling disposes of what the earlier ones, and the corrections of its time, had left. */
function decidedBy(
  rulings: readonly Ruling[],
  corrections: readonly Correction[],
): Pick<CaseBalance, "owed" | "declared" | "writtenOff"> {
  let [owed, declared, writtenOff] = [0, 0, 0];
  for (const { seq, outcome, excess, minor = excess } of rulings) {
    const stood = corrections.filter((one) => one.firstSeq < seq && (one.standing || one.lastSeq > seq));
    const corrected = sumOf(stood);
    const uncorrected = Math.max(0, excess - owed - corrected);
    declared = upTo(outcome === "recovered" ? minor - corrected : declared, uncorrected);
    writtenOff = outcome === "not_a_fault" ? upTo(writtenOff, uncorrected - declared) : uncorrected - declared;
    owed += uncorrected - declared - writtenOff;
  }
  return { owed, declared, writtenOff };
}

/** Undefined if nothing stands paid twice. What really came back, or failed, outranks what was decided before. */
export function settle(dealings: Dealings): CaseBalance | undefined {
  const excess = excessOf(dealings);
  const currency = excess[0]?.amount.currency;
  if (currency === undefined) return undefined;
  const corrections = dealings.corrections.filter(({ amount }) => amount.currency === currency);
  const decided = decidedBy(dealings.rulings, corrections);
  const cameBack = sumOf(corrections.filter(({ standing }) => standing));

  const owed = upTo(decided.owed, sumOf(excess));
  const duplicated = sumOf(excess) - owed;
  const corrected = upTo(cameBack, duplicated);
  const declared = upTo(decided.declared, duplicated - corrected);
  const recovered = corrected + declared;
  const writtenOff = upTo(decided.writtenOff, duplicated - recovered);
  const open = duplicated - recovered - writtenOff;
  return { currency, owed, duplicated, recovered, declared, writtenOff, open, beyond: cameBack - corrected };
}
