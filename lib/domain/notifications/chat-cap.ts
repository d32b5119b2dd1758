import type { Money } from "@/sdk/src/contract";
import { formatMoney, toMajor, toMinor } from "../money";

/** Such as `500 USD` or `eur 49.90`. Undefined for anything else, or for more decimals than the currency has. */
export function amountIn(typed: string): Money | undefined {
  const parts = typed.toUpperCase().match(/[A-Z_]+|[^A-Z_\s]+/g) ?? [];
  const [major = "", currency = ""] = /^\d/.test(typed) ? parts : parts.toReversed();
  const minor = parts.length === 2 && /^[A-Z][A-Z_]{2,19}$/.test(currency) ? toMinor(major, currency) : undefined;
  return minor === undefined || minor < 0 ? undefined : { minor, currency };
}

export const capAsTyped = (cap: readonly Money[]): string =>
  cap.map((most) => `${toMajor(most)} ${most.currency}`).join(", ");

/** Why the cap keeps a request out of chat, if it does. It lets through only what it can measure, or what has no amount. */
export function whyCapped(cap: readonly Money[], amount: Money | null, expectsAmount: boolean): string | undefined {
  if (cap.length === 0) return undefined;
  if (!amount) return expectsAmount ? "its amount is unknown" : undefined;
  const most = cap.find(({ currency }) => currency === amount.currency);
  if (!most) return `no amount in ${amount.currency} may be decided in Slack`;
  return Math.abs(amount.minor) > most.minor ? `at most ${formatMoney(most)} may be decided in Slack` : undefined;
}
