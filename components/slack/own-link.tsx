import type { ReactNode } from "react";
import { unlinkOwn } from "@/app/w/[workspace]/settings/account/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import type { OwnLink } from "@/lib/server/features/notifications/slack/links";
import { LinkCode } from "./link-code";
import { SlackUser } from "./link-table";

export function OwnLinkSection({ email, own: { teamName, link } }: { email: string; own: OwnLink }): ReactNode {
  const description = link
    ? `You can approve and deny in ${teamName}. It is logged under your name.`
    : `Link your account once, to approve and deny in ${teamName}.`;
  return (
    <Section id="slack" title="Slack" description={description}>
      {link ? (
        <ActionForm action={unlinkOwn} className="card flex flex-wrap items-center justify-between gap-3 p-4 text-sm">
          <p className="wrap-anywhere">
            Linked to <SlackUser link={link} /> since <Time at={link.since} format="date" />
          </p>
          <Submit variant="secondary" size="sm">
            Unlink
          </Submit>
        </ActionForm>
      ) : (
        <LinkCode email={email} />
      )}
    </Section>
  );
}
