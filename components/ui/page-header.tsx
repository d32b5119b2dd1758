import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

interface PageHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  back?: { href: string; label: string };
  /** Buttons and switches, shown on the right. */
  children?: ReactNode;
}

/** The top of every page, with its only `h1`. The shell supplies the padding around a page. */
export function PageHeader({ title, description, back, children }: PageHeaderProps): ReactNode {
  return (
    <div className="mb-6">
      {back && (
        <Link
          href={back.href}
          className="mb-1 -ml-1 inline-flex min-h-6 items-center gap-0.5 text-sm text-muted hover:text-ink print:hidden"
        >
          <ChevronLeft aria-hidden className="size-3.5" />
          {back.label}
        </Link>
      )}
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
        <div className={description ? "min-w-0 flex-1 basis-72" : "min-w-0 flex-auto sm:flex-1 sm:basis-72"}>
          <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {description && <div className="mt-1 max-w-3xl text-pretty text-muted">{description}</div>}
        </div>
        {children && <div className="flex flex-wrap items-center gap-2 print:hidden">{children}</div>}
      </div>
    </div>
  );
}
