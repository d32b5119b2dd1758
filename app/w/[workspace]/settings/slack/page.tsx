import { Hash } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { DestinationCard } from "@/components/notifications/destination-card";
import { AddSlackChannel } from "@/components/notifications/destination-dialogs";
import { ConnectedApp, SetUpSteps } from "@/components/slack/connection";
import { LinkTable } from "@/components/slack/link-table";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { EmptyState } from "@/components/ui/empty-state";
import { Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import { isSlackApp } from "@/lib/domain/notifications/channels";
import { slackStatus } from "@/lib/server/features/notifications/slack/setup";
import { notificationStatus } from "@/lib/server/features/notifications/status";
import { saveCap } from "./actions";

export const metadata: Metadata = { title: "Slack" };

export default async function SlackPage(): Promise<ReactNode> {
  const caller = await currentCaller("workspace:manage");
  const { app, tokensVersion } = await slackStatus(caller);
  if (!app) return <SetUpSteps tokensVersion={tokensVersion} />;
  const channels = (await notificationStatus(caller)).destinations.filter(({ channel }) => isSlackApp(channel));
  return (
    <>
      <ConnectedApp app={app} tokensVersion={tokensVersion} />
      <Section
        title="Channels"
        description="Everyone in a channel can read its requests. Only linked approvers can decide them."
        aside={<AddSlackChannel />}
      >
        <div className="flex flex-col gap-3">
          {channels.map((destination) => (
            <DestinationCard key={destination.id} destination={destination} />
          ))}
          {channels.length === 0 && (
            <EmptyState
              icon={Hash}
              title="No request goes to Slack yet"
              description="Type /invite @Deedbook in a channel, add it here, and send a test."
            />
          )}
        </div>
      </Section>
      <Section
        title="Cap"
        description="A request for more, or in a currency that is not listed, gets a link to Deedbook in place of buttons."
      >
        <ActionForm action={saveCap} basedOn={app.capVersion} success="Saved." className="flex max-w-sm flex-col gap-3">
          <Field
            label="The most that may be decided in Slack"
            hint="Such as 500 USD, 450 EUR. Leave it empty for no cap."
          >
            <Input name="cap" defaultValue={app.cap} placeholder="No cap" autoComplete="off" />
          </Field>
          <Submit variant="secondary">Save cap</Submit>
        </ActionForm>
      </Section>
      <Section title="Linked approvers" description="Each approver links their own account, under Settings, Account.">
        <LinkTable links={app.links} />
      </Section>
    </>
  );
}
