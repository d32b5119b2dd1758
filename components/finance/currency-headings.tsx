import type { ReactNode } from "react";

/** A column for each currency, since amounts are never added across them. */
export function CurrencyHeadings({ currencies }: { currencies: string[] }): ReactNode {
  return currencies.map((currency) => (
    <th key={currency} className="numeric">
      {currency}
    </th>
  ));
}
