import type { ReactNode } from "react";
import { usePlotArea } from "recharts";
import { Link } from "@/components/ui/link";
import { clipped } from "@/lib/domain/words";
import type { Marker, Plot } from "./model";
import type { Range } from "./use-drag";

const LETTER_PX = 6.2;
const GAP_PX = 5;

interface Placed extends Marker {
  x: number;
  /** Where its label lies, if there is room for one. */
  span?: [left: number, right: number];
}

/** Alarming markers choose first, and then the later ones. A label turns to the left where the right is taken. */
function placed(markers: Marker[], left: number, step: number, right: number): Placed[] {
  const all: Placed[] = [];
  const byRank = markers.toSorted((a, b) => Number(!!b.alarming) - Number(!!a.alarming) || b.column - a.column);
  for (const marker of byRank) {
    const [x, label] = [left + marker.column * step, clipped(marker.label, 32)];
    const width = label.length * LETTER_PX + 2 * GAP_PX;
    const spans: [number, number][] = [
      [x, x + width],
      [x - width, x],
    ];
    const span = spans.find(
      ([from, to]) => from >= 0 && to <= right && all.every(({ span }) => !span || span[1] <= from || span[0] >= to),
    );
    all.push({ ...marker, label, x, span });
  }
  return all;
}

function Label({ label, href, x, turned }: Pick<Placed, "label" | "href" | "x"> & { turned: boolean }): ReactNode {
  const text = (
    <text
      x={turned ? x - GAP_PX : x + GAP_PX}
      y={12}
      textAnchor={turned ? "end" : "start"}
      fill="currentColor"
      fontSize={11}
    >
      {label}
    </text>
  );
  return href ? (
    <Link href={href} prefetch={false} className="pointer-events-auto hover:underline">
      {text}
    </Link>
  ) : (
    text
  );
}

/** What is drawn over the columns: markers with their labels, and the range that is being dragged. */
export function Annotations({ plot: { columns, markers = [] }, dragged }: { plot: Plot; dragged?: Range }): ReactNode {
  const area = usePlotArea();
  if (!area) return null;
  const step = area.width / columns.length;
  return (
    <g pointerEvents="none">
      {dragged && (
        <rect
          x={area.x + dragged[0] * step}
          y={area.y}
          width={(dragged[1] - dragged[0] + 1) * step}
          height={area.height}
          className="fill-accent/15"
        />
      )}
      {placed(markers, area.x, step, area.x + area.width).map(({ column, label, href, alarming, x, span }) => (
        <g key={`${column} ${label}`} className={alarming ? "font-semibold text-danger" : "text-muted"}>
          <line
            x1={x}
            x2={x}
            y1={span ? 2 : area.y}
            y2={area.y + area.height}
            stroke="currentColor"
            strokeOpacity={alarming ? 1 : span ? 0.6 : 0.25}
          />
          {span && <Label label={label} href={href} x={x} turned={span[0] !== x} />}
        </g>
      ))}
    </g>
  );
}
