"use client";

import { type ReactNode, useState } from "react";
import { add, edit, remove } from "@/app/w/[workspace]/settings/notifications/actions";
import { SecretDialog } from "@/components/access/secret-dialog";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Choice, Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import {
  CHANNEL_IDS,
  CHANNELS,
  type Channel,
  defaultFields,
  isForPrograms,
  isSlackApp,
} from "@/lib/domain/notifications/channels";
import { OUTBOUND_FIELDS, TOPICS } from "@/lib/domain/notifications/destination";
import type { DestinationView } from "@/lib/server/features/notifications/status";
import { FIELD_NAMES, TOPIC_NAMES } from "./labels";

function ChoiceFields({ channel, saved }: { channel: Channel; saved?: DestinationView }): ReactNode {
  const topics = saved?.topics ?? [isForPrograms(channel) ? "decisions" : "approvals"];
  const fields = saved?.fields ?? defaultFields(channel);
  const forPrograms = (name: string): boolean => ["log", "text", "output"].includes(name);
  const offered = (name: string): boolean => isForPrograms(channel) || !forPrograms(name);
  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Name">
          <Input name="name" defaultValue={saved?.name} maxLength={100} required />
        </Field>
        <Field label="Region" hint="Where the receiver keeps data.">
          <Input name="region" defaultValue={saved?.region} placeholder="eu" required />
        </Field>
        <fieldset key={channel}>
          <legend className="mb-1 text-sm font-semibold">What to send</legend>
          {TOPICS.filter(offered).map((topic) => (
            <Choice
              key={topic}
              name="topics[]"
              value={topic}
              label={TOPIC_NAMES[topic]}
              defaultChecked={topics.includes(topic)}
            />
          ))}
          {isForPrograms(channel) && !saved && (
            <Choice name="fromStart" label="From its first event" className="ml-6" />
          )}
        </fieldset>
        <fieldset key={`fields of ${channel}`}>
          <legend className="mb-1 text-sm font-semibold">Fields that may leave</legend>
          {OUTBOUND_FIELDS.filter(offered).map((field) => (
            <Choice
              key={field}
              name="fields[]"
              value={field}
              label={FIELD_NAMES[field]}
              defaultChecked={fields.includes(field)}
            />
          ))}
        </fieldset>
      </div>
      {isSlackApp(channel) && (
        <p className="text-xs text-muted">Approve and Deny need the envelope, consequence, reasons and input.</p>
      )}
      <Field label="Approver group" hint="Optional. With one, only that group's requests and decisions come here.">
        <Input name="group" defaultValue={saved?.approverGroup ?? ""} maxLength={100} />
      </Field>
    </>
  );
}

const SLACK_CHANNEL = (
  <Field label="Slack channel" hint="Type /invite @Deedbook in it first. Its ID works too, and outlasts a renaming.">
    <Input name="slackChannel" placeholder="#approvals" autoComplete="off" required />
  </Field>
);

function AddressField({ channel, canMail }: { channel: Channel; canMail: boolean }): ReactNode {
  const { transport } = CHANNELS[channel];
  if (transport.by === "slack_app") return SLACK_CHANNEL;
  if (transport.by === "http") {
    return (
      <Field label={transport.urlLabel} hint="Stored encrypted. Only its host is shown again.">
        <Input name="url" type="url" placeholder="https://" autoComplete="off" required />
      </Field>
    );
  }
  if (!canMail)
    return <Notice tone="waiting">The operator must first set DEEDBOOK_SMTP_URL and DEEDBOOK_MAIL_FROM.</Notice>;
  return (
    <Field label="Addresses" hint="Leave empty to send requests to the approvers, and the rest to the admins.">
      <Input name="recipients" type="email" multiple autoComplete="off" />
    </Field>
  );
}

export function AddDestination({ canMail }: { canMail: boolean }): ReactNode {
  const [channel, setChannel] = useState<Channel>(canMail ? "email" : "slack");
  return (
    <SecretDialog
      title="Add a destination"
      trigger={<Button variant="primary">Add a destination</Button>}
      action={add}
      submit="Add destination"
      advice="Give the receiver this secret, with which any Standard Webhooks library checks each request. It is not shown again."
    >
      <fieldset className="flex flex-wrap gap-x-5">
        <legend className="sr-only">Channel</legend>
        {CHANNEL_IDS.map((one) => (
          <Choice
            key={one}
            type="radio"
            name="channel"
            value={one}
            label={CHANNELS[one].name}
            checked={one === channel}
            onChange={() => setChannel(one)}
          />
        ))}
      </fieldset>
      <AddressField channel={channel} canMail={canMail} />
      <ChoiceFields channel={channel} />
    </SecretDialog>
  );
}

export function AddSlackChannel(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      title="Add a channel"
      trigger={<Button variant="primary">Add a channel</Button>}
      open={open}
      onOpenChange={setOpen}
    >
      <ActionForm action={add} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="channel" value="slack_app" />
        {SLACK_CHANNEL}
        <ChoiceFields channel="slack_app" />
        <Submit>Add channel</Submit>
      </ActionForm>
    </Dialog>
  );
}

export function EditDestination({ destination }: { destination: DestinationView }): ReactNode {
  const [open, setOpen] = useState(false);
  const which = <input type="hidden" name="id" value={destination.id} />;
  return (
    <Dialog
      title={destination.name}
      trigger={
        <Button size="sm" aria-label={`Edit ${destination.name}`}>
          Edit
        </Button>
      }
      open={open}
      onOpenChange={setOpen}
    >
      <ActionForm action={edit} basedOn={destination.version} onSuccess={() => setOpen(false)}>
        {which}
        <ChoiceFields channel={destination.channel} saved={destination} />
        <Submit>Save destination</Submit>
      </ActionForm>
      <ActionForm action={remove} className="mt-5 flex flex-wrap items-center gap-3 border-t pt-4">
        {which}
        <p className="flex-1 basis-48 text-xs text-muted">Once removed, it can no longer be sent deletion notices.</p>
        <Submit variant="danger">Remove destination</Submit>
      </ActionForm>
    </Dialog>
  );
}
