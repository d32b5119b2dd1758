"use client";

import { type ReactNode, useState } from "react";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { OUTCOME_LABELS, OUTCOMES, type Outcome } from "@/lib/domain/finding-text";
import { toMajor } from "@/lib/domain/money";
import type { Money } from "@/sdk/src/contract";

const HINTS: Record<Outcome, string> = {
  handled: "It was real, and has been dealt with.",
  not_a_fault: "Nothing went wrong.",
  recovered: "The money came back.",
  written_off: "The money is accepted as lost.",
};

const isAboutMoney = (outcome?: Outcome): boolean => outcome === "recovered" || outcome === "written_off";

/** The outcomes about money are offered only with an `amount`. */
export function OutcomeFields({ amount }: { amount?: Money | null }): ReactNode {
  const [chosen, setChosen] = useState<Outcome>();
  return (
    <>
      <fieldset>
        <legend className="mb-1 text-sm font-semibold">Outcome</legend>
        {OUTCOMES.filter((outcome) => amount || !isAboutMoney(outcome)).map((outcome) => (
          <Choice
            key={outcome}
            type="radio"
            name="outcome"
            value={outcome}
            required
            label={OUTCOME_LABELS[outcome]}
            hint={HINTS[outcome]}
            onChange={() => setChosen(outcome)}
          />
        ))}
      </fieldset>
      {amount && isAboutMoney(chosen) && (
        <Field label={`Amount in ${amount.currency}`}>
          <Input
            name="amount"
            inputMode="decimal"
            autoComplete="off"
            defaultValue={toMajor({ ...amount, minor: Math.abs(amount.minor) })}
          />
          <input type="hidden" name="currency" value={amount.currency} />
        </Field>
      )}
      <Field label="What was done, or why nothing needs doing">
        <Textarea name="note" required />
      </Field>
    </>
  );
}
