import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyStateProps {
  title: string;
  icon?: LucideIcon;
  description?: ReactNode;
  /** The next step: a button, or a `CodeBlock` with the command that brings data. */
  children?: ReactNode;
}

/** What stands in for missing rows. It should teach the next step. */
export function EmptyState({ title, icon: Icon, description, children }: EmptyStateProps): ReactNode {
  return (
    <div className="card flex flex-col items-center px-6 py-12 text-center">
      {Icon && <Icon aria-hidden className="mb-3 size-6 text-muted" strokeWidth={1.5} />}
      <p className="font-semibold wrap-anywhere">{title}</p>
      {description && <p className="mt-1 max-w-md text-sm text-balance text-muted">{description}</p>}
      {children && <div className="mt-4 flex max-w-full flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}
