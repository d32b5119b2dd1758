import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { type Colour, fillOf } from "./model";

const HEIGHT = 24;
const LEAST = 2;
/** A lone one must not look like a spike. */
const LEAST_TOP = 4;

interface SparklineProps {
  values: number[];
  colour?: Colour;
  className?: string;
}

/** The shape of a figure that stands beside it, as tiny columns. Put both in one link. */
export function Sparkline({ values, colour = "pale", className = "h-6 w-24" }: SparklineProps): ReactNode {
  const most = Math.max(LEAST_TOP, ...values);
  const columns = values.map((value, place) =>
    value > 0 ? `M${place}.15 ${HEIGHT}v-${Math.max(LEAST, (HEIGHT * value) / most).toFixed(1)}h.7V${HEIGHT}z` : "",
  );
  return (
    <svg
      aria-hidden
      viewBox={`0 0 ${values.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={cx("shrink-0 border-b border-line-strong", className)}
    >
      <path d={columns.join("")} fill={fillOf(colour)} />
    </svg>
  );
}
