import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { formatCount } from "@/lib/domain/words";
import { type Colour, fillOf, type Mark } from "./model";

export interface BarRow extends Mark {
  label: string;
  /** The value as it is shown. By default, a count. */
  text?: ReactNode;
  /** A second, quieter figure. */
  note?: ReactNode;
  colour?: Colour;
}

const ROW = "col-span-full grid min-h-7 grid-cols-subgrid items-center rounded-sm px-1.5";

function Cells({ row, most }: { row: BarRow; most: number }): ReactNode {
  const { label, value, text = formatCount(value), note, colour = "accent" } = row;
  return (
    <>
      <span className="wrap-anywhere">{label}</span>{" "}
      <span
        className="h-2 rounded-xs"
        style={{ width: value > 0 ? `max(2px, ${(100 * value) / most}%)` : 0, background: fillOf(colour) }}
      />
      <span className={value > 0 ? "text-right font-semibold" : "text-right text-muted"}>{text}</span>{" "}
      {note && <span className="text-right text-xs text-muted">{note}</span>}
    </>
  );
}

/** A ranking or a breakdown. It is text with a bar beside each figure, so it needs no script. */
export function BarList({ title, rows }: { title: string; rows: BarRow[] }): ReactNode {
  const most = Math.max(...rows.map(({ value }) => value));
  const columns = `fit-content(55%) minmax(1.5rem, 1fr) auto ${rows.some(({ note }) => note) ? "auto" : ""}`;
  return (
    <ol aria-label={title} className="-mx-1.5 grid gap-x-3 text-sm" style={{ gridTemplateColumns: columns }}>
      {rows.map((row) => (
        <li key={row.label} className="col-span-full grid grid-cols-subgrid">
          {row.href && row.value > 0 ? (
            <Link href={row.href} prefetch={false} className={`${ROW} hover:bg-sunken`}>
              <Cells row={row} most={most} />
            </Link>
          ) : (
            <div className={ROW}>
              <Cells row={row} most={most} />
            </div>
          )}
        </li>
      ))}
    </ol>
  );
}
