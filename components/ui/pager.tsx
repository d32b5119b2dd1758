import type { ReactNode } from "react";
import { ButtonLink } from "./button";

interface PagerProps<Cursor> {
  /** Where this page starts. The first has none. */
  cursor?: Cursor;
  nextCursor?: Cursor | null;
  hrefOf: (cursor?: Cursor) => string;
  /** For rows that are not newest first. */
  labels?: [first: string, next: string];
}

/** Pages are found by position in the list, so there is a first and a next, and no page number. */
export function Pager<Cursor>({
  cursor,
  nextCursor,
  hrefOf,
  labels = ["Newest", "Older"],
}: PagerProps<Cursor>): ReactNode {
  const next = nextCursor ?? undefined;
  if (cursor === undefined && next === undefined) return null;
  return (
    <nav aria-label="Pages" className="mt-3 flex justify-end gap-2">
      {cursor !== undefined && (
        <ButtonLink href={hrefOf()} prefetch={false}>
          {labels[0]}
        </ButtonLink>
      )}
      {next !== undefined && (
        <ButtonLink href={hrefOf(next)} prefetch={false}>
          {labels[1]}
        </ButtonLink>
      )}
    </nav>
  );
}
