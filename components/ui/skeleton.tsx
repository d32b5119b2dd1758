import type { ReactNode } from "react";
import { cx } from "./cx";

/** A grey stand-in. Size it like what it waits for. */
export function Skeleton({ className }: { className?: string }): ReactNode {
  return <div aria-hidden className={cx("rounded-sm bg-sunken motion-safe:animate-pulse", className)} />;
}

const WIDTHS = ["w-2/5", "w-3/5", "w-1/3", "w-1/2", "w-2/3", "w-1/4"];

/** A table's stand-in. */
export function SkeletonRows(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="card divide-y">
      {WIDTHS.map((width) => (
        <div key={width} className="flex h-9 items-center px-3">
          <Skeleton className={`h-3 ${width}`} />
        </div>
      ))}
    </div>
  );
}
