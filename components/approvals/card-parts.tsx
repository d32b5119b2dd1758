import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { StateBadge } from "@/components/ui/state-badge";
import { RelativeTime } from "@/components/ui/time";
import { links } from "@/lib/links";
import type { Brief } from "@/lib/server/features/approvals/inbox";

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="border-t px-4 py-4 sm:px-6">
      <h3 className="caption mb-2">{title}</h3>
      {children}
    </section>
  );
}

export function Others({ actions }: { actions: (Brief & { references?: string[] })[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1.5 text-sm">
      {actions.map(({ id, consequence, state, at, references }) => (
        <li key={id} className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <Link href={links.action(id)} prefetch={false} className="link wrap-anywhere">
            {consequence}
          </Link>
          <StateBadge state={state} />
          {references?.map((reference) => (
            <span key={reference} className="font-mono text-xs">
              {reference}
            </span>
          ))}
          <span className="text-muted">
            <RelativeTime at={at} />
          </span>
        </li>
      ))}
    </ul>
  );
}
