import type { ReactNode } from "react";
import { cx } from "./cx";

interface SectionProps {
  title: ReactNode;
  description?: ReactNode;
  /** Shown to the right of the title. */
  aside?: ReactNode;
  id?: string;
  className?: string;
  children: ReactNode;
}

/** A titled part of a page. It keeps its own distance from the next. */
export function Section({ title, description, aside, id, className, children }: SectionProps): ReactNode {
  return (
    <section id={id} className={cx("mb-8 min-w-0", className)}>
      <div className="mb-3 flex flex-wrap items-end justify-between gap-x-4 gap-y-2">
        <div className="min-w-0">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="max-w-3xl text-sm text-muted">{description}</p>}
        </div>
        {aside && <div className="flex items-center gap-2 text-sm print:hidden">{aside}</div>}
      </div>
      {children}
    </section>
  );
}
