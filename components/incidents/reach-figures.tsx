import type { ReactNode } from "react";
import { Figure } from "@/components/ui/figure";
import { Money } from "@/components/ui/money";
import type { Reach } from "@/lib/domain/incidents/reach";
import { sumInWords } from "@/lib/domain/took-effect";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";

/** Its reach in changes, customers and money. With the incident's `id`, each figure opens its rows. */
export function ReachFigures({ id, reach }: { id?: string; reach: Reach }): ReactNode {
  const { actions, customers, amounts, withFinding, unsettled, reversed, withoutCustomer } = reach;
  const [largest, ...others] = amounts;
  const rows = id && links.actions({ incident_id: id });
  return (
    <dl className="flex flex-wrap gap-x-5 gap-y-4 sm:gap-x-12">
      <Figure
        label="Changes"
        href={rows}
        notes={[
          withFinding > 0 && `${formatCount(withFinding)} with a finding`,
          unsettled > 0 && `${formatCount(unsettled)} not settled`,
          reversed > 0 && `${formatCount(reversed)} reversed since`,
        ]}
      >
        {formatCount(actions)}
      </Figure>
      <Figure
        label="Customers"
        href={id && `${links.incident(id, { tab: "customers" })}#work`}
        notes={[withoutCustomer > 0 && `${plural(withoutCustomer, "change names", "changes name")} none`]}
      >
        {formatCount(customers)}
      </Figure>
      <Figure label="Money" href={largest && rows} notes={[others.length > 0 && `and ${sumInWords(others)}`]}>
        <Money amount={largest} />
      </Figure>
    </dl>
  );
}
