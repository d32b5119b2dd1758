import type { ReactNode } from "react";
import { Fact, Facts } from "@/components/ui/facts";
import type { FieldChange } from "@/lib/domain/input-fields";
import { formatMoney } from "@/lib/domain/money";
import { type MoneyUnit, moneyIn } from "@/lib/domain/money-fields";
import { plural } from "@/lib/domain/words";
import type { Json } from "@/sdk/src/contract";
import { FieldValue } from "./field-value";
import { Rest } from "./folded";

const MOST_UNFOLDED = 6;

interface FieldChangesProps {
  changes: FieldChange[];
  /** By a field's name, if it holds money. */
  unitOf?(name: string): MoneyUnit | undefined;
}

function Rows({ changes, unitOf }: FieldChangesProps): ReactNode {
  function shown(name: string, value: Json | undefined): ReactNode {
    const unit = unitOf?.(name);
    const money = unit && moneyIn(value, unit);
    return money ? formatMoney(money) : <FieldValue value={value} />;
  }
  return (
    <Facts className="items-baseline">
      {changes.map(({ name, was, now }) => (
        <Fact key={name} label={name}>
          <del className="text-muted">{shown(name, was)}</del>
          {" → "}
          <ins className="font-semibold no-underline">{shown(name, now)}</ins>
        </Fact>
      ))}
    </Facts>
  );
}

export function FieldChanges({ changes, unitOf }: FieldChangesProps): ReactNode {
  const rest = changes.slice(MOST_UNFOLDED);
  return (
    <>
      <Rows changes={changes.slice(0, MOST_UNFOLDED)} unitOf={unitOf} />
      {rest.length > 0 && (
        <Rest summary={plural(rest.length, "more change")}>
          <Rows changes={rest} unitOf={unitOf} />
        </Rest>
      )}
    </>
  );
}
