import type { ReactNode } from "react";
import { formatCount } from "@/lib/domain/words";
import { Link } from "./link";

interface ChipProps {
  href: string;
  on: boolean;
  count?: number;
  children: ReactNode;
}

/** One choice of a filter. It is a link, so that the choice is in the URL. */
export function Chip({ href, on, count, children }: ChipProps): ReactNode {
  return (
    <Link
      href={href}
      scroll={false}
      prefetch={false}
      aria-current={on || undefined}
      className="inline-flex min-h-7 max-w-full items-center gap-1.5 rounded-md border bg-surface px-2 text-sm wrap-anywhere hover:border-line-strong aria-[current]:border-accent aria-[current]:bg-accent-soft aria-[current]:text-accent [&_svg]:size-3 [&_svg]:shrink-0"
    >
      {children}
      {count !== undefined && <span className={on ? undefined : "text-muted"}>{formatCount(count)}</span>}
    </Link>
  );
}
