import type { Json, Money } from "@/sdk/src/contract";
import type { ToolEntry } from "./catalogue-schema";
import { fromStripe, toMajor, toMinor } from "./money";

/** How a field of a call's input counts money. */
export interface MoneyUnit {
  currency: string;
  /** 4800, or 48.00, or as Stripe's API does. */
  counts: "minor" | "major" | "stripe";
}

/** Unless it says otherwise, a tool with Stripe in its name or its account's counts as Stripe's API does. */
export function countingOf({ tool, account, amount }: ToolEntry): MoneyUnit["counts"] {
  if (amount?.major !== undefined) return "major";
  return (amount?.scale ? amount.scale === "stripe" : /stripe/i.test(`${tool} ${account}`)) ? "stripe" : "minor";
}

/** Undefined unless the value is an amount that the currency holds exactly. */
export function moneyIn(value: unknown, { currency, counts }: MoneyUnit): Money | undefined {
  // Sums of binary fractions leave dust, as in 0.1 + 0.2, far below any currency's smallest unit.
  const text = typeof value === "number" ? value.toFixed(6) : typeof value === "bigint" ? `${value}` : value;
  const minor = typeof text === "string" ? toMinor(text, counts === "major" ? currency : "JPY") : undefined;
  if (minor === undefined) return undefined;
  return counts === "stripe" ? fromStripe({ minor, currency }) : { minor, currency };
}

/** What a field must hold for an amount that was typed as `25.50`. It stays text if it was text. */
export function valueFor(typed: string, { currency, counts }: MoneyUnit, was: Json): Json | undefined {
  const minor = toMinor(typed.trim(), currency);
  if (minor === undefined) return undefined;
  const inHundredths = counts === "stripe" && fromStripe({ minor: 100, currency }).minor === 1;
  const text = counts === "major" ? toMajor({ minor, currency }) : `${inHundredths ? minor * 100 : minor}`;
  return typeof was === "string" ? text : Number(text);
}

const PATH = /^input\.([a-z_]\w*(?:\.[a-z_]\w*|\[\d+\])*)$/i;

/**
 * The names of the input fields that the catalogue reads an amount from: its one field, or the terms of a sum. Any
 * other number could count anything, so none is guessed to be money.
 */
export function moneyFieldsOf({ amount }: ToolEntry): string[] {
  const terms = (amount?.minor ?? amount?.major ?? "").split(/[+-]/).map((term) => PATH.exec(term.trim())?.[1]);
  return terms.every((term) => term !== undefined) ? terms.map((term) => term.replace(/\[(\d+)\]/g, ".$1")) : [];
}
