import { Ban, Clock, Mail, ShieldCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { FactorPolicySection } from "@/components/access/factor-policy";
import { InviteDialog, MemberDialog } from "@/components/access/member-dialogs";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import { factorPolicy } from "@/lib/server/features/access/factor-policy";
import { listMembers, type Member } from "@/lib/server/features/access/roster";

export const metadata: Metadata = { title: "Members" };

const STATUS: Record<Member["status"], ReactNode> = {
  active: null,
  invited: (
    <Badge icon={Mail} dashed>
      Invited
    </Badge>
  ),
  expired: (
    <Badge tone="waiting" icon={Clock}>
      Invitation expired
    </Badge>
  ),
  disabled: <Badge icon={Ban}>Disabled</Badge>,
};

function AccessOf({ member }: { member: Member }): ReactNode {
  if (member.status === "disabled") return <span className="text-muted">None</span>;
  return (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
      {member.roles.join(", ")}
      {member.grants.map((grant) => (
        <Badge key={grant} tone="accent">
          {grant} grant
        </Badge>
      ))}
      {member.fromSso && <span className="text-xs text-muted">set by company sign-in</span>}
    </span>
  );
}

export default async function MembersPage(): Promise<ReactNode> {
  const caller = await currentCaller("workspace:manage");
  const [members, policy] = await Promise.all([listMembers(caller), factorPolicy(caller)]);
  const unprotected = members.filter(({ status, protection }) => status === "active" && protection === "none");
  return (
    <>
      <Section
        title="Members"
        description={
          <>
            Every change here is in the log. Access that you give yourself waits for a second admin, under{" "}
            <Link href="/approvals" className="link">
              Approvals
            </Link>
            .
          </>
        }
        aside={<InviteDialog />}
      >
        <Table label="Members of this workspace">
          <thead>
            <tr>
              <th>Person</th>
              <th className="max-sm:hidden">Access</th>
              <th className="max-sm:hidden">Approver groups</th>
              <th>
                <span className="sr-only">Manage</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {members.map((member) => (
              <tr key={member.id}>
                <th scope="row" className="wrap-anywhere">
                  <span className="flex flex-wrap items-center gap-x-2">
                    {member.name ?? member.email}
                    {member.id === caller.id && <span className="text-muted">(you)</span>}
                    {/* The sample's made-up staff were never sent a link. */}
                    {!(caller.workspace.sample && member.status === "expired") && STATUS[member.status]}
                    {member.protection === "second_factor" && <Badge icon={ShieldCheck}>Second factor</Badge>}
                  </span>
                  {member.name && <span className="text-xs text-muted">{member.email}</span>}
                  <div className="mt-1 sm:hidden">
                    <AccessOf member={member} />
                  </div>
                </th>
                <td className="max-sm:hidden">
                  <AccessOf member={member} />
                </td>
                <td className="max-sm:hidden">{member.groups.join(", ")}</td>
                <td className="numeric">
                  <MemberDialog member={member} isSelf={member.id === caller.id} />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      </Section>
      <FactorPolicySection policy={policy} unprotected={unprotected.length} />
    </>
  );
}
