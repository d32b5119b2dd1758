import type { ReactNode } from "react";

/** A key to press. Hidden where there is no keyboard to speak of. */
export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-grid h-4.5 min-w-4.5 place-items-center rounded-sm border border-current/25 px-1 font-sans text-xs font-normal pointer-coarse:hidden">
      {children}
    </kbd>
  );
}
