import type { ReactNode } from "react";
import { ActionLink } from "@/components/findings/action-link";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { links, withQuery } from "@/lib/links";
import type { Review } from "@/lib/server/features/review/verdicts";

export function ReviewTable({ reviews, offersIncident }: { reviews: Review[]; offersIncident: boolean }): ReactNode {
  return (
    <Table label="Reviewed traces">
      <thead>
        <tr>
          <th scope="col">Trace</th>
          <th scope="col">Agent version</th>
          <th scope="col">Note</th>
          <th scope="col">Reviewed</th>
          <td className="border-b" />
        </tr>
      </thead>
      <tbody>
        {reviews.map(({ subject, note, reviewer, at }) => (
          <tr key={subject.traceId}>
            <th scope="row" className="min-w-48">
              <ActionLink action={subject} />
            </th>
            <td className="whitespace-nowrap">{subject.release}</td>
            <td className="min-w-48 wrap-anywhere">{note ?? <span className="text-muted">–</span>}</td>
            <td className="whitespace-nowrap text-muted">
              {reviewer}, <Time at={at} />
            </td>
            <td className="numeric">
              {offersIncident && (
                <Link href={links.newIncident({ trace: subject.actionId })} prefetch={false} className="link mr-4">
                  Open an incident
                </Link>
              )}
              <Link href={withQuery("/review", { action: subject.actionId })} prefetch={false} className="link">
                Review again
              </Link>
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
