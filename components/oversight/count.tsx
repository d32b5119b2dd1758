import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { formatCount } from "@/lib/domain/words";

/** A cell with a count. None is quiet, so that what did happen stands out. */
export function Count({ of, href, wide }: { of: number; href?: string; wide?: boolean }): ReactNode {
  return (
    <td className={wide ? "numeric max-sm:hidden" : "numeric"}>
      {of === 0 && <span className="text-muted">0</span>}
      {of > 0 && !href && formatCount(of)}
      {of > 0 && href && (
        <Link href={href} prefetch={false} className="link inline-block min-w-6">
          {formatCount(of)}
        </Link>
      )}
    </td>
  );
}

export function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <p className="card px-3 py-2.5 text-sm text-muted">{children}</p>;
}
