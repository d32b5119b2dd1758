import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input, Select } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import type { Problem } from "@/lib/domain/catalogue";
import type { Limit } from "@/lib/domain/limits/schema";
import { DIMENSIONS, outcomeOf } from "@/lib/domain/limits/terms";
import { capitalize, spaced } from "@/lib/domain/words";
import {
  AskingFields,
  commaList,
  NamingFields,
  NumberInput,
  optionsOf,
  ParsedInput,
  Problems,
  problemsAt,
  RemoveButton,
} from "./inputs";

/** A limit as the form holds it. Its amounts are rows, since a currency is typed letter by letter. */
export type LimitDraft = Omit<Limit, "max_amount"> & { amounts: { currency: string; minor?: number }[] };

export interface LimitChoices {
  kinds: string[];
  groups: string[];
  /** Those of recent actions. */
  currencies: string[];
}

interface LimitFieldsProps extends LimitChoices {
  draft: LimitDraft;
  problems: Problem[];
  edit: (change: Partial<LimitDraft>) => void;
}

const OUTCOMES: Record<NonNullable<Limit["then"]>, { label: string; hint: string }> = {
  require_approval: { label: "Ask a person", hint: "An approval lifts the limit for that action alone." },
  deny: { label: "Deny", hint: "Nobody can approve it." },
  alert: { label: "Allow, and raise a finding", hint: "It holds nothing." },
  pause: { label: "Pause", hint: "Every later change asks a person, until someone resumes." },
};

const UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };
type Unit = keyof typeof UNITS;

function WindowInput({ seconds, onChange }: { seconds: number; onChange: (seconds: number) => void }): ReactNode {
  const names = Object.keys(UNITS) as Unit[];
  const [unit, setUnit] = useState(() => names.find((name) => seconds % UNITS[name] === 0) ?? "seconds");
  return (
    <div className="flex items-end gap-2">
      <Field label="Within" className="w-28">
        <NumberInput
          required
          value={seconds / UNITS[unit] || undefined}
          onChange={(count = 0) => onChange(count * UNITS[unit])}
        />
      </Field>
      <Select
        aria-label="Unit of time"
        value={unit}
        onChange={({ target }) => {
          setUnit(target.value as Unit);
          onChange((seconds / UNITS[unit]) * UNITS[target.value as Unit]);
        }}
      >
        {optionsOf(Object.fromEntries(names.map((name) => [name, name])))}
      </Select>
    </div>
  );
}

interface TicksProps<Name> {
  label: string;
  hint: string;
  all: readonly Name[];
  ticked: Name[] | undefined;
  onChange: (ticked: Name[] | undefined) => void;
}

function Ticks<Name extends string>({ label, hint, all, ticked = [], onChange }: TicksProps<Name>): ReactNode {
  const names = [...new Set([...all, ...ticked])];
  function toggle(name: Name): void {
    const next = ticked.includes(name) ? ticked.filter((one) => one !== name) : [...ticked, name];
    onChange(next.length > 0 ? next : undefined);
  }
  return (
    <fieldset>
      <legend className="text-sm font-semibold">{label}</legend>
      <div className="grid max-h-56 grid-cols-2 gap-x-4 overflow-y-auto py-1 sm:grid-cols-4">
        {names.map((name) => (
          <Choice
            key={name}
            label={capitalize(spaced(name))}
            checked={ticked.includes(name)}
            onChange={() => toggle(name)}
          />
        ))}
      </div>
      <p className="text-xs text-muted">{hint}</p>
    </fieldset>
  );
}

function Amounts({ draft: { amounts }, edit }: LimitFieldsProps): ReactNode {
  return (
    <div className="flex flex-col items-start gap-2">
      {amounts.map(({ currency, minor }, place) => {
        const set = (change: Partial<LimitDraft["amounts"][number]>): void =>
          edit({ amounts: amounts.with(place, { currency, minor, ...change }) });
        return (
          <div key={place} className="flex items-end gap-2">
            <Field label={place === 0 ? "Amount" : "Or"} className="w-28">
              <NumberInput
                currency={currency}
                placeholder={amounts.some((one) => one.minor !== undefined) ? "Always ask" : "Any"}
                value={minor}
                onChange={(next) => set({ minor: next })}
              />
            </Field>
            <Input
              aria-label={`Currency ${place + 1}`}
              className="w-20"
              required={minor !== undefined}
              value={currency}
              onChange={({ target }) => set({ currency: target.value.toUpperCase().trim() })}
            />
            {amounts.length > 1 && (
              <RemoveButton
                name={`currency ${place + 1}`}
                onClick={() => edit({ amounts: amounts.toSpliced(place, 1) })}
              />
            )}
          </div>
        );
      })}
      <Button variant="ghost" size="sm" onClick={() => edit({ amounts: [...amounts, { currency: "" }] })}>
        <Plus aria-hidden /> Add a currency
      </Button>
    </div>
  );
}

export function LimitFields(props: LimitFieldsProps): ReactNode {
  const { draft, kinds, groups, problems, edit } = props;
  const at = (...keys: string[]): ReactNode => <Problems of={keys.flatMap((key) => problemsAt(problems, key))} />;
  const outcome = outcomeOf(draft);
  const asks = (then: Limit["then"]): boolean => then === "require_approval" || then === "pause";
  return (
    <>
      <Section
        title="At most"
        description="Once one currency has an amount, a call in any that has none goes to a person."
      >
        <div className="flex flex-wrap items-start gap-x-8 gap-y-3">
          <Amounts {...props} />
          <Field label="Actions" className="w-28">
            <NumberInput placeholder="Any" value={draft.max_count} onChange={(max_count) => edit({ max_count })} />
          </Field>
          <WindowInput seconds={draft.within_s} onChange={(within_s) => edit({ within_s })} />
        </div>
        {at("max_amount", "max_count", "within_s")}
        <div className="mt-3">
          <Ticks
            label="For each"
            hint="With none, one total for the whole workspace."
            all={DIMENSIONS}
            ticked={draft.per}
            onChange={(per) => edit({ per })}
          />
          {at("per")}
        </div>
      </Section>
      <Section title="What counts" description="With no kind and no tool, every action that is not a read.">
        <div className="flex flex-col gap-3">
          <Ticks
            label="Kinds of action"
            hint="Whichever tool does it."
            all={kinds}
            ticked={draft.kinds}
            onChange={(next) => edit({ kinds: next })}
          />
          <Field label="And these tools" hint="As on the Tools page, with commas between them.">
            <ParsedInput
              advice=""
              value={draft.tools ?? []}
              read={(text) => ({ value: commaList(text) })}
              write={(names) => names.join(", ")}
              onChange={(tools) => edit({ tools: tools.length > 0 ? tools : undefined })}
            />
          </Field>
          {at("kinds", "tools")}
          <Ticks
            label="Only actions that have"
            hint="Otherwise a call that lacks what the limit needs goes to a person."
            all={["amount", "target", "customer"] as const}
            ticked={draft.only_with}
            onChange={(only_with) => edit({ only_with })}
          />
        </div>
      </Section>
      <Section title="Past that">
        <div role="radiogroup" aria-label="Past that" className="mb-4 grid gap-x-4 gap-y-2 sm:grid-cols-2">
          {(Object.keys(OUTCOMES) as (keyof typeof OUTCOMES)[]).map((then) => (
            <Choice
              key={then}
              type="radio"
              name="then"
              {...OUTCOMES[then]}
              checked={outcome === then}
              onChange={() => edit({ then, ...(asks(then) ? {} : { approvers: undefined, group: undefined }) })}
            />
          ))}
        </div>
        <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
          {asks(outcome) && <AskingFields value={draft} groups={groups} onChange={edit} />}
          <NamingFields value={draft} problemsOf={(key) => problemsAt(problems, key)} onChange={edit} />
        </div>
      </Section>
    </>
  );
}
