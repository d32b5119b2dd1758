"use client";

import { ListFilter, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { cx } from "@/components/ui/cx";
import { useListView } from "@/components/ui/list-view";
import type { Facets } from "@/lib/domain/facets";
import { formatCount } from "@/lib/domain/words";
import type { Query } from "@/lib/links";
import { Facet } from "./facet";
import { filterName, filterValue } from "./labels";
import { RangePicker } from "./range-picker";

/** Their two values exclude each other. */
const SWITCHES = ["read", "gated", "at_risk", "finance"];

interface FiltersProps {
  facets: Facets;
  /** What to call values that do not speak for themselves, such as aliases. */
  names: Record<string, string>;
  /** Filters that have a control of their own, which "Clear all" leaves alone. */
  kept?: string[];
  children: ReactNode;
}

/** Facets beside a table, and the filters in force above it. */
export function Filters({ facets, names, kept = [], children }: FiltersProps): ReactNode {
  const { filter, change } = useListView();
  const [unfolded, setUnfolded] = useState(false);
  const chosen = (name: string): string[] => [filter[name] ?? []].flat().map(String);
  const apply = (next: Query): void => change({ filter: next });

  const labelOf = (name: string, value: string): string =>
    (Object.hasOwn(names, value) && names[value]) || filterValue(name, value);

  function toggle(name: string, value: string): void {
    const others = SWITCHES.includes(name) ? [] : chosen(name).filter((one) => one !== value);
    apply({ ...filter, [name]: chosen(name).includes(value) ? others : [...others, value] });
  }

  const inForce = Object.keys(filter)
    .filter((name) => !["from", "to", ...kept].includes(name))
    .flatMap((name) => chosen(name).map((value) => ({ name, value })));
  return (
    <div className="grid items-start gap-x-6 gap-y-3 lg:grid-cols-[12rem_minmax(0,1fr)] lg:grid-rows-[auto_1fr]">
      <div className="flex min-h-7 flex-wrap items-center gap-2 text-sm lg:col-start-2">
        <Button size="sm" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)} className="lg:hidden">
          <ListFilter aria-hidden />
          Filters
        </Button>
        <RangePicker />
        {inForce.map(({ name, value }) => (
          <Button
            key={`${name} ${value}`}
            size="sm"
            onClick={() => toggle(name, value)}
            className="relative max-w-full"
          >
            <span className="sr-only">Remove the filter </span>
            <span className="text-muted">{filterName(name)}</span>
            <span className="max-w-56 truncate">{labelOf(name, value)}</span>
            <X aria-hidden className="text-muted" />
          </Button>
        ))}
        {inForce.length > 1 && (
          <Button
            size="sm"
            variant="ghost"
            onClick={() => apply(Object.fromEntries(kept.map((name) => [name, filter[name]])))}
          >
            Clear all
          </Button>
        )}
      </div>

      <section
        aria-label="Filters"
        className={cx(
          "flex flex-col gap-4 lg:col-start-1 lg:row-span-2 lg:row-start-1 lg:pt-1.5",
          !unfolded && "max-lg:hidden",
        )}
      >
        {Object.entries(facets.options).map(([name, options]) => (
          <Facet
            key={name}
            name={name}
            options={options}
            chosen={chosen(name)}
            partial={facets.countedOnly !== undefined}
            labelOf={(value) => labelOf(name, value)}
            onToggle={(value) => toggle(name, value)}
          />
        ))}
        {facets.countedOnly && (
          <p className="text-xs text-muted">
            Counted among the newest {formatCount(facets.countedOnly)}. Filters still search them all.
          </p>
        )}
      </section>

      <div className="min-w-0 lg:col-start-2">{children}</div>
    </div>
  );
}
