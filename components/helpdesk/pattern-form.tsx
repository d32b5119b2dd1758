"use client";

import { type ReactNode, useState } from "react";
import { saveTicketPattern } from "@/app/w/[workspace]/settings/helpdesk/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { faultIn, LONGEST_PATTERN, ticketLink } from "@/lib/domain/ticket-link";

function Trial({ pattern, example }: { pattern: string; example: string }): ReactNode {
  if (pattern === "") return "With no link, none is shown.";
  const link = ticketLink(pattern, example);
  if (!link) return faultIn(pattern) ?? `The conversation ${example} ends in no number, so it would have no link.`;
  return (
    <>
      The conversation {example} would open <span className="font-mono text-xs text-ink">{link}</span>
    </>
  );
}

export function PatternForm({ saved, version, example }: Record<"saved" | "version" | "example", string>): ReactNode {
  const [typed, setTyped] = useState<string>();
  return (
    <ActionForm action={saveTicketPattern} basedOn={version} success="Saved." onSuccess={() => setTyped(undefined)}>
      <Field label="The address of a ticket">
        <Input
          name="pattern"
          inputMode="url"
          autoComplete="off"
          spellCheck={false}
          defaultValue={saved}
          maxLength={LONGEST_PATTERN}
          placeholder="https://acme.zendesk.com/agent/tickets/{number}"
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      <Facts>
        <Fact label={<code className="text-xs">{"{conversation_id}"}</code>}>The whole id</Fact>
        <Fact label={<code className="text-xs">{"{number}"}</code>}>The digits at its end: 4411 from zendesk-4411</Fact>
      </Facts>
      <p aria-live="polite" className="rounded-md bg-sunken px-3 py-2 text-sm text-muted wrap-anywhere">
        <Trial pattern={(typed ?? saved).trim()} example={example} />
      </p>
      <Submit>Save the link</Submit>
    </ActionForm>
  );
}
