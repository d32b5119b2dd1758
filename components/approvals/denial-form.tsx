"use client";

import { type ReactNode, useRef } from "react";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Field, Input, Select } from "@/components/ui/field";
import { capitalize, spaced } from "@/lib/domain/words";
import { DENIAL_CATEGORIES, type DenialCategory } from "@/sdk/src/contract";

interface DenialFormProps<Data> {
  action(form: FormData): Promise<ActionResult<Data>>;
  onSuccess(data: Data): void;
  verb: string;
  category?: DenialCategory;
  children: ReactNode;
}

/** A reason that the agent would get masked is sent only at the second press, once its author has read it so. */
export function DenialForm<Data>({ action, onSuccess, verb, category, children }: DenialFormProps<Data>): ReactNode {
  const warnedOf = useRef<FormDataEntryValue>(null);
  async function deny(form: FormData): Promise<ActionResult<Data>> {
    const reason = form.get("reason");
    if (reason === warnedOf.current) form.set("masking_seen", "yes");
    const result = await action(form);
    if (result.code === "reason_masked") warnedOf.current = reason;
    return result;
  }
  return (
    <ActionForm action={deny} onSuccess={onSuccess}>
      {children}
      <Field label="Category">
        <Select name="reason_category" defaultValue={category}>
          {DENIAL_CATEGORIES.map((one) => (
            <option key={one} value={one}>
              {capitalize(spaced(one))}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Reason" hint="It goes in the log, and the agent is told.">
        <Input name="reason" required maxLength={4000} autoComplete="off" />
      </Field>
      <Submit variant="danger" size="lg">
        {verb}
      </Submit>
    </ActionForm>
  );
}
