"use client";

import { type ReactNode, useState } from "react";
import { resolveUnknown } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input } from "@/components/ui/field";
import type { OutcomeQuestion } from "@/lib/domain/story/outcome-question";

const HINTS = {
  first: { happened: "It will not be tried again.", did_not_happen: "The agent may try once more." },
  correction: {
    happened: "It will not be tried again. If the agent has done it since, that is a duplicate.",
    did_not_happen: "The effect on record is taken back, and the agent may try once more.",
  },
};

/** Records an unknown outcome, or corrects what a person recorded. Show it to those who hold `actions:resolve`. */
export function ResolveForm({ actionId, version, earlier }: OutcomeQuestion): ReactNode {
  // A form that was open stays so, with its text, when a colleague's word turns it into a correction.
  const [open, setOpen] = useState(!earlier);
  if (earlier && !open) {
    return (
      <Button onClick={() => setOpen(true)} className="self-start print:hidden">
        Correct the recorded outcome
      </Button>
    );
  }
  const hints = earlier ? HINTS.correction : HINTS.first;
  return (
    <div className="@container rounded-md border border-dashed border-line-strong p-3 print:hidden">
      <ActionForm
        action={resolveUnknown}
        basedOn={version}
        resetOnSuccess
        onSuccess={() => setOpen(false)}
        className="flex max-w-xl flex-col gap-3 @3xl:grid @3xl:max-w-none @3xl:grid-cols-3 @3xl:gap-x-5 @3xl:*:last:col-[2/-1]"
      >
        <input type="hidden" name="id" value={actionId} />
        <fieldset className="row-span-2">
          <legend className="mb-1 text-sm font-semibold">
            {earlier ? `${earlier} What is right?` : "Look it up at the destination. What did you find?"}
          </legend>
          <Choice type="radio" name="resolution" value="happened" required label="It happened" hint={hints.happened} />
          <Choice
            type="radio"
            name="resolution"
            value="did_not_happen"
            label="It did not happen"
            hint={hints.did_not_happen}
          />
        </fieldset>
        <Field label="How do you know?">
          <Input name="reason" required autoComplete="off" />
        </Field>
        <Field label="Its reference, if it happened">
          <Input name="external_reference" autoComplete="off" />
        </Field>
        <Submit className="self-start justify-self-start">
          {earlier ? "Record the correction" : "Record the outcome"}
        </Submit>
      </ActionForm>
    </div>
  );
}
