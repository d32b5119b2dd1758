"use client";

import { type ReactNode, useState } from "react";
import { addCorrection, closeCase } from "@/app/w/[workspace]/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { CaseBalance } from "@/lib/domain/ledger/case";
import { formatMoney, toMajor, toMinor } from "@/lib/domain/money";
import type { CaseOutcome } from "@/lib/server/features/finance/case-work";
import type { Money } from "@/sdk/src/contract";
import { wordBalance } from "./consequence";

type Choices = Partial<Record<CaseOutcome, [label: string, hint: string]>>;

const OF_DUPLICATE: Choices = {
  recovered: ["Recovered", "All that is open came back."],
  recovered_in_part: ["Recovered in part", "Some came back, and the rest is written off."],
  written_off: ["Written off", "None of what is open will be asked back."],
  not_a_fault: ["Not a duplicate", "Both were paid, and the customer was owed both."],
};
const OF_SETTLED: Choices = { recovered: ["Settled", "Nothing is left open."] };
const OF_FINDING: Choices = {
  handled: ["Handled", "Record any money that came back as a correction."],
  not_a_fault: ["Not a fault", "Nothing went wrong."],
};

interface CaseFormProps {
  id: string;
  version: string;
  balance?: CaseBalance;
}

/** A typed amount, if it is one above zero and within a limit. */
function within(typed: string, { minor: most, currency }: Money): number | undefined {
  const minor = toMinor(typed.trim(), currency);
  return minor !== undefined && minor > 0 && minor <= most ? minor : undefined;
}

function wordOutcome(balance: CaseBalance, outcome: CaseOutcome, typed: string): string | undefined {
  const { open, currency } = balance;
  if (outcome === "not_a_fault")
    return `${formatMoney({ minor: open, currency })} then counts as paid, and not as duplicated.`;
  const back =
    outcome === "recovered_in_part" ? within(typed, { minor: open, currency }) : outcome === "recovered" ? open : 0;
  if (back === undefined) return undefined;
  return wordBalance({
    currency,
    recovered: balance.recovered + back,
    writtenOff: balance.writtenOff + open - back,
    open: 0,
  });
}

/** It stays on a case that someone else has closed for as long as it holds a note. */
export function OutcomeForm(props: CaseFormProps & { isOpen: boolean; restsOnPair: boolean }): ReactNode {
  const { id, version, balance, isOpen, restsOnPair } = props;
  const [outcome, setOutcome] = useState<CaseOutcome>();
  const [amount, setAmount] = useState("");
  const [hasNote, setHasNote] = useState(false);
  if (!isOpen && !hasNote) return null;
  const choices = balance ? (balance.open > 0 ? OF_DUPLICATE : OF_SETTLED) : OF_FINDING;
  const open = balance?.open ? ` ${formatMoney({ minor: balance.open, currency: balance.currency })}` : "";
  return (
    <ActionForm
      action={closeCase}
      basedOn={version}
      onSuccess={() => {
        setHasNote(false);
        setOutcome(undefined);
      }}
      resetOnSuccess
      className="flex flex-col gap-3 p-4"
    >
      <input type="hidden" name="id" value={id} />
      {isOpen ? (
        <fieldset>
          <legend className="sr-only">Outcome</legend>
          {Object.entries(choices).map(([value, [label, hint]]) => (
            <Choice
              key={value}
              type="radio"
              name="outcome"
              required
              value={value}
              label={label}
              hint={hint}
              onChange={() => setOutcome(value as CaseOutcome)}
            />
          ))}
        </fieldset>
      ) : (
        <Notice>The case was closed without your note. Copy it to “Notes and owner” if it still matters.</Notice>
      )}
      {isOpen && outcome === "recovered_in_part" && balance && (
        <Field label={`Amount recovered, in ${balance.currency}`} hint={`Of the${open} that is open`}>
          <Input
            name="amount"
            inputMode="decimal"
            autoComplete="off"
            required
            value={amount}
            onChange={({ target }) => setAmount(target.value)}
          />
        </Field>
      )}
      {isOpen && outcome === "not_a_fault" && restsOnPair && (
        <Notice tone="waiting">
          If a statement's row was paired with the wrong action, take back that pair instead.
        </Notice>
      )}
      <p role="status" className="text-sm font-semibold empty:hidden">
        {isOpen && balance && outcome && wordOutcome(balance, outcome, amount)}
      </p>
      <Field label="Note">
        <Textarea name="note" required onChange={({ target }) => setHasNote(target.value !== "")} />
      </Field>
      {isOpen && <Submit>{`Close${open} case`}</Submit>}
    </ActionForm>
  );
}

function wordCorrection(balance: CaseBalance | undefined, minor: number, currency: string): string {
  if (!balance) return `The books then show ${formatMoney({ minor, currency })} recovered.`;
  const fromOpen = Math.min(minor, balance.open);
  const [recovered, writtenOff] = [balance.recovered + minor, balance.writtenOff - (minor - fromOpen)];
  return wordBalance({ currency, recovered, writtenOff, open: balance.open - fromOpen });
}

export function CorrectionDialog({ id, version, balance, most }: CaseFormProps & { most: Money }): ReactNode {
  const [open, setOpen] = useState(false);
  const [amount, setAmount] = useState("");
  const minor = within(amount, most);
  return (
    <Dialog
      title="Record a correction"
      description="Money that has come back, such as by a new charge or a transfer. Deedbook moves none itself."
      trigger={<Button>Record a correction</Button>}
      open={open}
      onOpenChange={(opening) => {
        setOpen(opening);
        setAmount(toMajor(most));
      }}
    >
      <ActionForm action={addCorrection} basedOn={version} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="id" value={id} />
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label={`Amount, in ${most.currency}`} hint={`At most ${formatMoney(most)}`}>
            <Input
              name="amount"
              inputMode="decimal"
              required
              value={amount}
              onChange={({ target }) => setAmount(target.value)}
            />
          </Field>
          <Field label="Received on" hint="If empty, today">
            <Input type="date" name="day" />
          </Field>
        </div>
        <Field
          label="Reference"
          hint="The id of the charge or transfer. It stays in the log for good, so name no person."
        >
          <Input name="reference" autoComplete="off" required />
        </Field>
        <p role="status" className="text-sm font-semibold empty:hidden">
          {minor !== undefined && wordCorrection(balance, minor, most.currency)}
        </p>
        <Submit>Record correction</Submit>
      </ActionForm>
    </Dialog>
  );
}
