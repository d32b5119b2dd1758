"use client";

import { type ReactNode, useState } from "react";
import { addCorrection, closeCase } from "@/app/(app)/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { formatMoney, toMajor } from "@/lib/domain/money";
import type { Money } from "@/sdk/src/contract";

const OUTCOMES = {
  recovered: ["Recovered", "All of the excess came back."],
  recovered_in_part: ["Recovered in part", "Some came back, and the rest is written off."],
  written_off: ["Written off", "None of it will be asked back."],
  not_a_fault: ["Not a duplicate", "The customer was owed both."],
};

interface CaseFormProps {
  id: string;
  excess: Money;
}

export function OutcomeForm({ id, excess }: CaseFormProps): ReactNode {
  const [outcome, setOutcome] = useState<string>();
  return (
    <ActionForm action={closeCase}>
      <input type="hidden" name="id" value={id} />
      <fieldset>
        <legend className="sr-only">Outcome</legend>
        {Object.entries(OUTCOMES).map(([value, [label, hint]]) => (
          <Choice
            key={value}
            type="radio"
            name="outcome"
            required
            value={value}
            label={label}
            hint={hint}
            onChange={() => setOutcome(value)}
          />
        ))}
      </fieldset>
      {outcome === "recovered_in_part" && (
        <Field label={`Amount recovered, in ${excess.currency}`} hint="In all, since the case first opened">
          <Input name="amount" inputMode="decimal" autoComplete="off" required />
        </Field>
      )}
      <Field label="Note">
        <Textarea name="note" required />
      </Field>
      <Submit>Close {formatMoney(excess)} case</Submit>
    </ActionForm>
  );
}

export function CorrectionDialog({ id, excess }: CaseFormProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      title="Record a correction"
      description="Money that has come back, such as by a new charge or a transfer. Deedbook moves none itself."
      trigger={<Button>Record a correction</Button>}
      open={open}
      onOpenChange={setOpen}
    >
      <ActionForm action={addCorrection} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="id" value={id} />
        <Field label={`Amount, in ${excess.currency}`}>
          <Input name="amount" inputMode="decimal" defaultValue={toMajor(excess)} required />
        </Field>
        <Field
          label="Reference"
          hint="The id of the charge or transfer. It stays in the log for good, so name no person."
        >
          <Input name="reference" autoComplete="off" required />
        </Field>
        <Submit>Record correction</Submit>
      </ActionForm>
    </Dialog>
  );
}
