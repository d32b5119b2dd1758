import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { unlinkMember } from "@/app/w/[workspace]/settings/slack/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { EmptyState } from "@/components/ui/empty-state";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { Link } from "@/lib/server/features/notifications/slack/links";

export function SlackUser({ link }: { link: Link }): ReactNode {
  return (
    <>
      @{link.slackName} <span className="font-mono text-xs text-muted">{link.slackUserId}</span>
    </>
  );
}

export function LinkTable({ links }: { links: Link[] }): ReactNode {
  if (links.length === 0) {
    return (
      <EmptyState
        icon={Link2}
        title="Nobody is linked yet"
        description="An approver's first press of Approve or Deny in Slack tells them how."
      />
    );
  }
  return (
    <Table label="Linked approvers">
      <thead>
        <tr>
          <th>Member</th>
          <th>Slack user</th>
          <th className="max-sm:hidden">Linked</th>
          <th>
            <span className="sr-only">Unlink</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {links.map((link) => (
          <tr key={link.userId}>
            <th scope="row" className="wrap-anywhere">
              {link.email}
            </th>
            <td className="wrap-anywhere">
              <SlackUser link={link} />
            </td>
            <td className="max-sm:hidden">
              <Time at={link.since} format="date" />
            </td>
            <td>
              <ActionForm action={unlinkMember} className="flex flex-col items-end gap-2">
                <input type="hidden" name="id" value={link.userId} />
                <Submit variant="secondary" size="sm" className="" aria-label={`Unlink ${link.email}`}>
                  Unlink
                </Submit>
              </ActionForm>
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
