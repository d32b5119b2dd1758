import type { ReactNode } from "react";
import { formatMoney } from "@/lib/domain/money";
import { type MoneyUnit, moneyIn } from "@/lib/domain/money-fields";
import { spelled } from "@/lib/domain/words";
import type { Json } from "@/sdk/src/contract";

export const valueText = (value: Json): string =>
  typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, 1);

/** With a `unit` it is shown as money, and beside that as it will be sent. */
export function FieldValue({ value, unit }: { value: Json | undefined; unit?: MoneyUnit }): ReactNode {
  if (value === undefined) return <span className="text-muted">not there</span>;
  const exact = <bdi className="font-mono text-xs whitespace-pre-wrap">{spelled(valueText(value))}</bdi>;
  const money = unit && moneyIn(value, unit);
  if (!money) return exact;
  return (
    <>
      <b>{formatMoney(money)}</b> <span className="ml-1 text-xs font-normal text-muted">sent as {exact}</span>
    </>
  );
}
