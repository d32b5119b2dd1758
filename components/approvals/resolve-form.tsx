import type { ReactNode } from "react";
import { resolveUnknown } from "@/app/(app)/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Choice, Field, Input } from "@/components/ui/field";

/** For an action whose outcome is unknown. Show it to those who hold `actions:resolve`. */
export function ResolveForm({ actionId }: { actionId: string }): ReactNode {
  return (
    <ActionForm action={resolveUnknown} className="flex max-w-xl flex-col gap-3 print:hidden">
      <input type="hidden" name="id" value={actionId} />
      <fieldset>
        <legend className="mb-1 text-sm font-semibold">Look it up at the destination. What did you find?</legend>
        <Choice
          type="radio"
          name="resolution"
          value="happened"
          required
          label="It happened"
          hint="It will not be tried again."
        />
        <Choice
          type="radio"
          name="resolution"
          value="did_not_happen"
          label="It did not happen"
          hint="The agent may try once more."
        />
      </fieldset>
      <Field label="How do you know?">
        <Input name="reason" required autoComplete="off" />
      </Field>
      <Field label="Its reference, if it happened">
        <Input name="external_reference" autoComplete="off" />
      </Field>
      <Submit>Record the outcome</Submit>
    </ActionForm>
  );
}
