import { ScrollText } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ActivityTable } from "@/components/proof/activity-table";
import { AuditHeader } from "@/components/proof/audit-header";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { Pager } from "@/components/ui/pager";
import { AUDIT_GROUPS, isAuditGroup } from "@/lib/domain/audit";
import { withQuery } from "@/lib/links";
import { listActivity } from "@/lib/server/features/proof/activity";

export const metadata: Metadata = { title: "Audit" };

const FILTERS = [[undefined, "All"], ...Object.entries(AUDIT_GROUPS).map(([name, { label }]) => [name, label])];

export default async function AuditPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const caller = await currentCaller("audit:read");
  const query = await searchParams;
  const group = isAuditGroup(query.show) ? query.show : undefined;
  const before = /^\d{1,15}$/.test(String(query.before)) ? Number(query.before) : undefined;
  const { items, next } = await listActivity(caller, { group, before });
  return (
    <>
      <AuditHeader />
      <nav aria-label="Kind of activity" className="mb-3 flex flex-wrap gap-1.5">
        {FILTERS.map(([show, label]) => (
          <Chip key={label} href={withQuery("/audit", { show })} on={show === group}>
            {label}
          </Chip>
        ))}
      </nav>
      {items.length === 0 ? (
        <EmptyState
          icon={ScrollText}
          title="No one has done this here"
          description="Each time someone does, it is logged with their name and reason."
        >
          <ButtonLink href="/audit">Show all activity</ButtonLink>
        </EmptyState>
      ) : (
        <ActivityTable label="What people did" items={items} />
      )}
      <Pager cursor={before} nextCursor={next} hrefOf={(at) => withQuery("/audit", { show: group, before: at })} />
    </>
  );
}
