import type { ReactNode } from "react";
import { type Colour, fillOf } from "@/components/charts/model";
import { Swatch } from "@/components/charts/swatch";
import { formatCount } from "@/lib/domain/words";
import { Link } from "./link";

export interface Part {
  label: string;
  value: number;
  colour: Colour;
  /** The rows that it counts. */
  href?: string;
}

/** The parts of a whole, side by side. It only repeats figures, so give them in words beside it. */
export function ProportionBar({ parts }: { parts: Part[] }): ReactNode {
  const shown = parts.filter(({ value }) => value > 0);
  return (
    <div aria-hidden className="flex h-2 gap-0.5 overflow-hidden rounded-full empty:bg-sunken">
      {shown.map(({ label, value, colour }) => (
        <span key={label} className="min-w-1" style={{ flex: `${value} 1 0`, background: fillOf(colour) }} />
      ))}
    </div>
  );
}

/** The bar, with each part named and counted beneath it. */
export function Proportions({ parts }: { parts: Part[] }): ReactNode {
  return (
    <div>
      <ProportionBar parts={parts} />
      <ul className="mt-1.5 flex flex-wrap gap-x-4 text-sm/6 text-muted">
        {parts.map(({ label, value, colour, href }) => {
          const words = (
            <>
              {label} <strong className="text-ink">{formatCount(value)}</strong>
            </>
          );
          return (
            <li key={label}>
              <Swatch colour={colour} />
              {href && value > 0 ? (
                <Link href={href} prefetch={false} className="inline-block hover:text-ink hover:underline">
                  {words}
                </Link>
              ) : (
                words
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
