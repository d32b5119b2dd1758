import type { ReactNode } from "react";
import { holdTrace } from "@/app/w/[workspace]/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Field, Input } from "@/components/ui/field";

/** Given a trace, it asks only why. */
export function HoldForm({ trace }: { trace?: string }): ReactNode {
  return (
    <ActionForm action={holdTrace} resetOnSuccess success="The trace is on hold.">
      {trace ? (
        <input type="hidden" name="trace" value={trace} />
      ) : (
        <Field label="Trace or action id">
          <Input name="trace" required autoComplete="off" />
        </Field>
      )}
      <Field label="Reason for the hold">
        <Input name="reason" required maxLength={1000} autoComplete="off" />
      </Field>
      <Submit variant="secondary">Hold the trace</Submit>
    </ActionForm>
  );
}
