"use client";

import { ListFilter, X } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useOptimistic, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { cx } from "@/components/ui/cx";
import { Input } from "@/components/ui/field";
import { useRouter } from "@/components/ui/navigation";
import type { Facets } from "@/lib/domain/facets";
import { formatCount } from "@/lib/domain/words";
import { type Query, withQuery } from "@/lib/links";
import { Facet } from "./facet";
import { filterName, filterValue } from "./labels";

/** Their two values exclude each other. */
const SWITCHES = ["read", "gated"];

interface FiltersProps {
  path: string;
  filter: Query;
  facets: Facets;
  total: string;
  children: ReactNode;
}

/** Facets beside a table, and the filters in force above it. Every choice is a new URL, so Back undoes it. */
export function Filters({ path, filter: given, facets, total, children }: FiltersProps): ReactNode {
  const router = useRouter();
  const [live] = useQueryState("live");
  const [filter, showFilter] = useOptimistic(given);
  const [loading, startLoading] = useTransition();
  const [unfolded, setUnfolded] = useState(false);
  const chosen = (name: string): string[] => [filter[name] ?? []].flat().map(String);

  function apply(next: Query): void {
    startLoading(() => {
      showFilter(next);
      router.push(withQuery(path, { ...next, live }), { scroll: false });
    });
  }

  function toggle(name: string, value: string): void {
    const others = SWITCHES.includes(name) ? [] : chosen(name).filter((one) => one !== value);
    apply({ ...filter, [name]: chosen(name).includes(value) ? others : [...others, value] });
  }

  const inForce = Object.keys(filter).flatMap((name) => chosen(name).map((value) => ({ name, value })));
  return (
    <div className="grid items-start gap-x-6 gap-y-3 lg:grid-cols-[12rem_minmax(0,1fr)] lg:grid-rows-[auto_1fr]">
      <div className="flex min-h-7 flex-wrap items-center gap-2 text-sm lg:col-start-2">
        <Button size="sm" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)} className="lg:hidden">
          <ListFilter aria-hidden />
          Filters
        </Button>
        <p role="status" className="mr-1 text-muted">
          {total}
        </p>
        {inForce.map(({ name, value }) => (
          <Button
            key={`${name} ${value}`}
            size="sm"
            onClick={() => toggle(name, value)}
            className="relative max-w-full"
          >
            <span className="sr-only">Remove the filter </span>
            <span className="text-muted">{filterName(name)}</span>
            <span className="max-w-56 truncate">{filterValue(name, value)}</span>
            <X aria-hidden className="text-muted" />
          </Button>
        ))}
        {inForce.length > 1 && (
          <Button size="sm" variant="ghost" onClick={() => apply({})}>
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
        <fieldset className="min-w-0 space-y-1.5">
          <legend className="caption mb-1.5">Days, in UTC</legend>
          {["from", "to"].map((edge) => (
            <DayField
              key={edge}
              label={filterName(edge)}
              day={chosen(edge)[0]?.slice(0, 10) ?? ""}
              onChoose={(day) => apply({ ...filter, [edge]: day || undefined })}
            />
          ))}
        </fieldset>
        {Object.entries(facets.options).map(([name, options]) => (
          <Facet
            key={name}
            name={name}
            options={options}
            chosen={chosen(name)}
            partial={facets.countedOnly !== undefined}
            onToggle={(value) => toggle(name, value)}
          />
        ))}
        {facets.countedOnly && (
          <p className="text-xs text-muted">
            Counted among the newest {formatCount(facets.countedOnly)}. Filters still search them all.
          </p>
        )}
      </section>

      <div
        aria-busy={loading}
        className="min-w-0 transition-opacity aria-busy:opacity-60 aria-busy:delay-150 lg:col-start-2"
      >
        {children}
      </div>
    </div>
  );
}

/** A year is typed a digit at a time, so a day counts as chosen only once it is a likely one. */
function DayField({
  label,
  day,
  onChoose,
}: {
  label: string;
  day: string;
  onChoose: (day: string) => void;
}): ReactNode {
  const [typing, setTyping] = useState<string>();
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input is one
    <label className="flex items-center gap-2 text-sm text-muted">
      <span className="w-9 shrink-0">{label}</span>
      <Input
        type="date"
        min="1970-01-01"
        max="9998-12-31"
        value={typing ?? day}
        onBlur={() => setTyping(undefined)}
        onChange={({ target }) => {
          setTyping(target.value);
          if (target.validity.valid) onChoose(target.value);
        }}
        className="flex-1"
      />
    </label>
  );
}
