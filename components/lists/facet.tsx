"use client";

import { type ReactNode, useState } from "react";
import type { FacetOption } from "@/lib/domain/facets";
import { formatCount } from "@/lib/domain/words";
import { filterName } from "./labels";

const FIRST_SHOWN = 6;
const MOST_SHOWN = 100;

interface FacetProps {
  name: string;
  options: FacetOption[];
  chosen: string[];
  /** The counts are lower bounds. */
  partial: boolean;
  labelOf: (value: string) => string;
  onToggle: (value: string) => void;
}

export function Facet({ name, options, chosen, partial, labelOf, onToggle }: FacetProps): ReactNode {
  const [asked, setAsked] = useState(false);
  const all = asked || name === "state" || options.length <= FIRST_SHOWN + 2;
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
          className="-mx-1.5 flex cursor-pointer items-start gap-2 rounded-sm px-1.5 py-1 text-sm hover:bg-sunken"
        >
          <input
            type="checkbox"
            checked={chosen.includes(value)}
            onChange={() => onToggle(value)}
            className="mt-0.75 size-3.5 shrink-0"
          />
          <span title={labelOf(value)} className="min-w-0 flex-1 overflow-hidden text-ellipsis">
            {labelOf(value)}
          </span>
          <span className="text-xs/5 text-muted">
            {partial && count === 0 ? "older" : `${formatCount(count)}${partial ? "+" : ""}`}
          </span>
        </label>
      ))}
      {!all && shown.length < options.length && (
        <button type="button" onClick={() => setAsked(true)} className="h-6 pl-5.5 text-xs text-accent">
          {formatCount(options.length - shown.length)} more
        </button>
      )}
    </fieldset>
  );
}
