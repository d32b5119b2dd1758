import Link from "next/link";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { formatCount } from "@/lib/domain/words";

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

interface PagerProps {
  cursor?: string;
  nextCursor: string | null;
  hrefOf: (cursor?: string) => string;
}

export function Pager({ cursor, nextCursor, hrefOf }: PagerProps): ReactNode {
  if (!cursor && !nextCursor) return null;
  return (
    <nav aria-label="Pages" className="mt-3 flex justify-end gap-2">
      {cursor && <ButtonLink href={hrefOf()}>Newest</ButtonLink>}
      {nextCursor && (
        <ButtonLink href={hrefOf(nextCursor)} prefetch={false}>
          Older
        </ButtonLink>
      )}
    </nav>
  );
}

export function IgnoredFilters({ problems }: { problems: string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="waiting" title="Part of this address was not understood, and is ignored" className="mb-4">
      {problems.join("; ")}
    </Notice>
  );
}
