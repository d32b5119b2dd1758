import { ScrollText, Terminal } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { AuditHeader } from "@/components/proof/audit-header";
import { certificateLink } from "@/components/proof/links";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { AUDIT_GROUPS, isAuditGroup } from "@/lib/domain/audit";
import { links, withQuery } from "@/lib/links";
import { type Activity, listActivity } from "@/lib/server/features/proof/activity";

export const metadata: Metadata = { title: "Audit" };

const FILTERS = [[undefined, "All"], ...Object.entries(AUDIT_GROUPS).map(([name, { label }]) => [name, label])];

function About({ kind, id }: NonNullable<Activity["about"]>): ReactNode {
  const href = { trace: links.trace, conversation: links.conversation, erasure: certificateLink }[kind](id);
  return (
    <Link href={href} prefetch={false} className="link ml-2">
      {{ trace: id, conversation: "The conversation", erasure: "Certificate" }[kind]}
    </Link>
  );
}

function Row({ seq, at, who, byCommand, what, why, whyRemoved, about }: Activity): ReactNode {
  return (
    <tr className="max-md:flex max-md:flex-wrap max-md:gap-x-2 max-md:px-3 max-md:py-2 max-md:*:h-auto max-md:*:p-0">
      <td>
        <Time at={at} />
      </td>
      <td className="whitespace-nowrap">{byCommand ? <Badge icon={Terminal}>Command line</Badge> : who}</td>
      <td className="wrap-anywhere max-md:order-first max-md:w-full max-md:font-semibold md:min-w-72">
        {what}
        {about && <About {...about} />}
      </td>
      <td className="wrap-anywhere max-md:order-last max-md:w-full md:min-w-48">
        {whyRemoved ? <span className="text-muted">Erased or expired</span> : why}
      </td>
      <td className="numeric ml-auto text-muted">
        <span className="md:hidden">Event </span>
        {seq}
      </td>
    </tr>
  );
}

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
        <Table label="What people did">
          <thead className="max-md:hidden">
            <tr>
              <th>When</th>
              <th>Who</th>
              <th>What</th>
              <th>Why</th>
              <th className="numeric">Event</th>
            </tr>
          </thead>
          <tbody>
            {items.map((item) => (
              <Row key={item.seq} {...item} />
            ))}
          </tbody>
        </Table>
      )}
      <Pager cursor={before} nextCursor={next} hrefOf={(at) => withQuery("/audit", { show: group, before: at })} />
    </>
  );
}
