"use client";

import type { ReactNode } from "react";
import { savePeriods } from "@/app/w/[workspace]/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Field, Input } from "@/components/ui/field";
import { MAX_RETENTION_DAYS, type Retention } from "@/lib/domain/retention";

const OUTCOMES = {
  unchanged: "These are the periods already in force.",
  changed: "Saved.",
  requested: "Nothing has changed yet. Another admin confirms a shorter period on the Approvals page.",
};

export function RetentionForm({ periods, version }: { periods: Retention; version: string }): ReactNode {
  const days = (name: keyof Retention): ReactNode => (
    <Input
      type="number"
      name={name}
      min={1}
      max={MAX_RETENTION_DAYS}
      defaultValue={periods[name] ?? ""}
      placeholder="Until erased"
    />
  );
  return (
    <ActionForm action={savePeriods} basedOn={version} success={(outcome) => OUTCOMES[outcome]}>
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Days to keep evidence" hint="Full payloads and the originals of masked values.">
          {days("evidence_days")}
        </Field>
        <Field label="Days to keep detail" hint="Readable ids and redacted text. Empty keeps it until erased.">
          {days("detail_days")}
        </Field>
      </div>
      <Field label="Reason for the change">
        <Input name="reason" required maxLength={1000} autoComplete="off" />
      </Field>
      <Submit variant="secondary">Save the periods</Submit>
    </ActionForm>
  );
}
