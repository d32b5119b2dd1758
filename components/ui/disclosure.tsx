import { ChevronRight } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

/** Something a step away. It needs no script. */
export function Disclosure({
  summary,
  children,
  ...props
}: { summary: ReactNode } & ComponentProps<"details">): ReactNode {
  return (
    <details {...props}>
      <summary className="flex min-h-6 w-fit max-w-full list-none items-center gap-1 text-sm text-muted hover:text-ink [&::-webkit-details-marker]:hidden">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 transition-transform [[open]>summary>&]:rotate-90" />
        {summary}
      </summary>
      <div className="mt-2">{children}</div>
    </details>
  );
}
