import { formatCount, plural } from "../words";
import type { Total } from "./buckets";
import type { Limit } from "./schema";
import { shortMoney } from "./sentences";

/** How much of one maximum is taken. */
export interface Usage {
  /** "$215 of $1,000" */
  words: string;
  /** 1 when nothing more fits. */
  share: number;
}

const shareOf = (used: number, most: number): number => (most === 0 ? 1 : used / most);

/** A bucket against each of its limit's maximums, the fullest first. Of the currencies, it has those that are used. */
export function usageOf({ max_count, max_amount = {} }: Limit, { count, amounts }: Total, usual?: string): Usage[] {
  const currencies = Object.keys(max_amount);
  const used = currencies.filter((currency) => amounts[currency]);
  const shown =
    used.length > 0 ? used : [currencies.find((currency) => currency === usual) ?? currencies[0] ?? []].flat();
  const byMoney = shown.map((currency) => {
    const [minor, most] = [amounts[currency] ?? 0, max_amount[currency] ?? 0];
    return {
      words: `${shortMoney({ minor, currency })} of ${shortMoney({ minor: most, currency })}`,
      share: shareOf(minor, most),
    };
  });
  const byCount =
    max_count === undefined
      ? []
      : [{ words: `${formatCount(count)} of ${plural(max_count, "action")}`, share: shareOf(count, max_count) }];
  return [...byMoney, ...byCount].sort((a, b) => b.share - a.share);
}
