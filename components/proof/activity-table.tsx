import { Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { links } from "@/lib/links";
import type { Activity } from "@/lib/server/features/proof/activity";
import { certificateLink } from "./links";

function About({ kind, id }: NonNullable<Activity["about"]>): ReactNode {
  const href = {
    trace: links.trace,
    conversation: links.conversation,
    erasure: certificateLink,
    incident: links.incident,
  }[kind](id);
  return (
    <Link href={href} prefetch={false} className="link ml-2">
      {{ trace: id, conversation: "The conversation", erasure: "Certificate", incident: "The incident" }[kind]}
    </Link>
  );
}

function Row({ seq, at, who, byCommand, what, why, whyRemoved, about }: Activity): ReactNode {
  return (
    <tr className="max-md:flex max-md:flex-wrap max-md:gap-x-2 max-md:px-3 max-md:py-2 max-md:*:h-auto max-md:*:p-0">
      <td>
        <Time at={at} />
      </td>
      <td className="not-print:whitespace-nowrap print:wrap-anywhere">
        {byCommand ? <Badge icon={Terminal}>Command line</Badge> : who}
      </td>
      <td className="wrap-anywhere max-md:order-first max-md:w-full max-md:font-semibold md:not-print:min-w-72">
        {what}
        {about && <About {...about} />}
      </td>
      <td className="wrap-anywhere max-md:order-last max-md:w-full md:not-print:min-w-48">
        {whyRemoved ? <span className="text-muted">Erased or expired</span> : why}
      </td>
      <td className="numeric ml-auto text-muted">
        <span className="md:hidden">Event </span>
        {seq}
      </td>
    </tr>
  );
}

export function ActivityTable({ label, items }: { label: string; items: Activity[] }): ReactNode {
  return (
    <Table label={label}>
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
  );
}
