import type { ReactNode } from "react";
import { cx } from "./cx";

/** Names on the left, values on the right. Fill it with `Fact`. */
export function Facts({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <dl className={cx("grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-5 gap-y-1.5 text-sm", className)}>
      {children}
    </dl>
  );
}

/** One line of `Facts`. It leaves itself out when it has no value. */
export function Fact({ label, children }: { label: ReactNode; children?: ReactNode }): ReactNode {
  if (!children && children !== 0) return null;
  return (
    <>
      <dt className="text-muted wrap-anywhere">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
