import type { ReactNode } from "react";
import { Link } from "./link";

interface FigureProps {
  label: string;
  /** The rows behind it. */
  href?: string;
  notes: (string | false)[];
  children: ReactNode;
}

/** A large number under its name, inside a `dl`. */
export function Figure({ label, href, notes, children }: FigureProps): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="my-0.5 text-2xl font-semibold tracking-tight">
        {href ? (
          <Link href={href} prefetch={false} className="decoration-line-strong underline-offset-3 hover:underline">
            {children}
          </Link>
        ) : (
          children
        )}
      </dd>
      {notes.map(
        (note) =>
          note && (
            <dd key={note} className="text-xs text-muted">
              {note}
            </dd>
          ),
      )}
    </div>
  );
}
