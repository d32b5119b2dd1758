import type { ReactNode } from "react";
import { formatMoney } from "@/lib/domain/money";
import type { Money as Amount } from "@/sdk/src/contract";
import { cx } from "./cx";

/** An amount with its currency, or a dash when there is none. */
export function Money({ amount, className }: { amount?: Amount | null; className?: string }): ReactNode {
  if (!amount) return <span className="text-muted">–</span>;
  return <span className={cx("whitespace-nowrap", className)}>{formatMoney(amount)}</span>;
}
