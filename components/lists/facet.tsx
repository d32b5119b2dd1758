"use client";

import { type ReactNode, useState } from "react";
import type { FacetOption } from "@/lib/domain/facets";
import { formatCount } from "@/lib/domain/words";
import { filterName, filterValue } from "./labels";

const FIRST_SHOWN = 6;
const MOST_SHOWN = 100;

interface FacetProps {
  name: string;
  options: FacetOption[];
  chosen: string[];
  /** The counts are lower bounds. */
  partial: boolean;
  onToggle: (value: string) => void;
}

export function Facet({ name, options, chosen, partial, onToggle }: FacetProps): ReactNode {
  const [all, setAll] = useState(name === "state");
  // A facet with one value narrows nothing.
  if (options.length === 0 || (options.length === 1 && chosen.length === 0 && name !== "finding" && name !== "state"))
    return null;
  const shown = options.filter(
    ({ value }, index) => index < (all ? MOST_SHOWN : FIRST_SHOWN) || chosen.includes(value),
  );
  return (
    <fieldset className="min-w-0">
      <legend className="caption mb-1">{filterName(name)}</legend>
      {shown.map(({ value, count }) => (
        <label
          key={value}
          title={filterValue(name, value)}
          className="-mx-1.5 flex h-7 cursor-pointer items-center gap-2 rounded-sm px-1.5 text-sm hover:bg-sunken"
        >
          <input
            type="checkbox"
            checked={chosen.includes(value)}
            onChange={() => onToggle(value)}
            className="size-3.5 shrink-0"
          />
          <span className="min-w-0 flex-1 truncate">{filterValue(name, value)}</span>
          <span className="text-xs text-muted">
            {formatCount(count)}
            {partial && "+"}
          </span>
        </label>
      ))}
      {!all && shown.length < options.length && (
        <button type="button" onClick={() => setAll(true)} className="h-6 pl-5.5 text-xs text-accent">
          {formatCount(options.length - shown.length)} more
        </button>
      )}
    </fieldset>
  );
}
