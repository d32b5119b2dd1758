import type { ReactNode } from "react";

/** The mark and the name. */
export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 text-lg font-semibold tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 20 20" className="size-5">
        <rect x="2" y="1" width="16" height="18" rx="3" className="fill-accent" />
        <path d="M6.5 1v18M9.5 6.5H15M9.5 10H15M9.5 13.5h3" strokeWidth="1.3" className="stroke-on-accent" />
      </svg>
      Deedbook
    </span>
  );
}
