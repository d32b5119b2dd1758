import { BellRing } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { DeliveryTable } from "@/components/notifications/delivery-table";
import { DestinationCard } from "@/components/notifications/destination-card";
import { AddDestination } from "@/components/notifications/destination-dialogs";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { EmptyState } from "@/components/ui/empty-state";
import { Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import { notificationStatus } from "@/lib/server/features/notifications/status";
import { forbid } from "./actions";

export const metadata: Metadata = { title: "Notifications" };

export default async function NotificationsPage(): Promise<ReactNode> {
  const { destinations, deliveries, forbidden, forbiddenVersion, canMail } = await notificationStatus(
    await currentCaller("workspace:manage"),
  );
  return (
    <>
      <Section
        title="Destinations"
        description="Each gets only the fields that you allow, always masked. A link in a message opens Deedbook, and decides nothing."
        aside={<AddDestination canMail={canMail} />}
      >
        <div className="flex flex-col gap-3">
          {destinations.map((destination) => (
            <DestinationCard key={destination.id} destination={destination} />
          ))}
          {destinations.length === 0 && (
            <EmptyState
              icon={BellRing}
              title="Nobody is notified yet"
              description="Add e-mail or Slack so that approvers hear of requests, or a webhook for a worker or a SIEM."
            />
          )}
        </div>
      </Section>
      {deliveries.length > 0 && (
        <Section title="Recent deliveries">
          <DeliveryTable deliveries={deliveries} />
        </Section>
      )}
      <Section
        title="Forbidden regions"
        description="A destination in one of these is sent nothing but deletion notices."
      >
        <ActionForm
          action={forbid}
          basedOn={forbiddenVersion}
          success="Saved."
          className="flex max-w-sm flex-col gap-3"
        >
          <Field label="Regions" hint="With commas between them. us also covers us-east-1.">
            <Input name="regions" defaultValue={forbidden.join(", ")} />
          </Field>
          <Submit variant="secondary">Save regions</Submit>
        </ActionForm>
      </Section>
    </>
  );
}
