import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";

export function LinkRows({ children }: { children: ReactNode }): ReactNode {
  return <ul className="card divide-y text-sm">{children}</ul>;
}

/** A line that leads to the rows behind it. */
export function LinkRow({
  href,
  aside,
  children,
}: {
  href: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <li>
      <Link
        href={href}
        prefetch={false}
        className="flex min-h-9 items-center gap-3 px-3 py-2 -outline-offset-2 hover:bg-sunken/60"
      >
        <span className="min-w-0 flex-1 wrap-anywhere">{children}</span>
        {aside && <span className="max-w-2/5 text-right text-muted">{aside}</span>}
        <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted" />
      </Link>
    </li>
  );
}
