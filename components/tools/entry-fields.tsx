import type { ComponentProps, ReactNode } from "react";
import { Choice, Field, Input, Select, Textarea } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import type { Problem } from "@/lib/domain/catalogue";
import type { ReviewMode } from "@/lib/domain/envelope";
import { DEFAULT_SAMPLE_RATE } from "@/lib/domain/review";
import { formatDuration } from "@/lib/domain/words";
import type { Draft, TextName } from "./entry-draft";
import { CODE, Problems, problemsAt } from "./inputs";
import { FactRows, FieldRows } from "./row-editors";
import { MODES } from "./words";

interface EntryFieldsProps {
  draft: Draft;
  isNew: boolean;
  problems: Problem[];
  edit: (change: Partial<Draft>) => void;
  /** The list of rules. */
  children: ReactNode;
}

/** Where in the entry a field's value goes, if not under its own name. */
const PATHS: Partial<Record<TextName, string[]>> = {
  currency: ["amount", "currency"],
  sample_percent: ["sample_rate"],
  ...Object.fromEntries(
    ["approvers", "group", "escalate_to", "expires_in_s", "escalate_after_s"].map((name) => [name, ["approval", name]]),
  ),
};

const PAIRS = "grid gap-x-4 gap-y-3 sm:grid-cols-2";
const WIDE = "sm:col-span-2";

export function EntryFields({ draft, isNew, problems, edit, children }: EntryFieldsProps): ReactNode {
  const problemsOf = (name: TextName): Problem[] =>
    problemsAt(problems, ...(name === "amount" ? [name, draft.unit] : (PATHS[name] ?? [name])));
  const field = (
    name: TextName,
    label: string,
    hint?: string,
    input?: ComponentProps<"input">,
    className?: string,
  ): ReactNode => (
    <div className={className}>
      <Field label={label} hint={hint}>
        <Input
          autoComplete="off"
          {...input}
          aria-invalid={draft[name] !== "" && problemsOf(name).length > 0}
          value={draft[name]}
          onChange={({ target }) => edit({ [name]: target.value })}
        />
      </Field>
      {draft[name] !== "" && <Problems of={problemsOf(name)} source={draft[name].trim()} />}
    </div>
  );
  const lines = (name: TextName, label: string, hint: string): ReactNode => (
    <div className={WIDE}>
      <Field label={label} hint={hint}>
        <Textarea {...CODE} rows={2} value={draft[name]} onChange={({ target }) => edit({ [name]: target.value })} />
      </Field>
      <Problems of={problemsOf(name)} />
    </div>
  );
  const seconds = (name: TextName, label: string, otherwise: string): ReactNode => {
    const hint =
      Number(draft[name]) > 0
        ? `In seconds. That is ${formatDuration(Number(draft[name]) * 1000)}.`
        : `In seconds. If empty: ${otherwise}.`;
    return field(name, label, hint, { type: "number", min: 0, step: "any" });
  };

  return (
    <>
      {isNew && (
        <div className={`${PAIRS} mb-8`}>
          {field("tool", "Tool", "As the agent names it.", { ...CODE, required: true })}
          {field("operation", "Operation", "Leave it empty to cover all of the tool's calls.", CODE)}
        </div>
      )}
      <Section
        title="Rules"
        description="The first that matches decides. If a value that a rule needs is missing, a person is asked."
      >
        {children}
      </Section>
      <Section title="Review mode" description="What happens to a call that no rule matches.">
        <div role="radiogroup" aria-label="Review mode" className={PAIRS}>
          {(Object.keys(MODES) as ReviewMode[]).map((mode) => (
            <Choice
              key={mode}
              type="radio"
              name="mode"
              label={MODES[mode].label}
              hint={MODES[mode].does}
              checked={draft.review_mode === mode}
              onChange={() => edit({ review_mode: mode })}
            />
          ))}
        </div>
        {draft.review_mode === "sample" &&
          field(
            "sample_percent",
            "Share to review, in percent",
            undefined,
            { type: "number", min: 0, max: 100, step: "any", placeholder: String(DEFAULT_SAMPLE_RATE * 100) },
            "mt-3 max-w-48",
          )}
      </Section>
      <Section
        title="Facts"
        description="What tools returned earlier in the conversation, which rules can trust more than the agent's word."
      >
        <FactRows rows={draft.facts} problems={problems} onChange={(facts) => edit({ facts })} />
      </Section>
      <Section title="What it does" description="Approvers read this, and findings compare calls by it.">
        <div className={PAIRS}>
          {field("consequence", "Consequence", "A sentence with {amount}, {target} and any {input.path}.", {}, WIDE)}
          {field("kind", "Kind", "Its business effect, such as refund. Use read if it changes nothing.", {
            required: true,
          })}
          {field("target", "Target", "What it acts on, such as input.order_id.", CODE)}
          {field("amount", "Amount", "Such as input.amount.", CODE)}
          <div className="grid grid-cols-2 gap-x-4">
            <Field label="Unit" hint={draft.unit === "minor" ? "As in 4800." : "As in 48.00."}>
              <Select value={draft.unit} onChange={({ target }) => edit({ unit: target.value as Draft["unit"] })}>
                <option value="minor">Minor</option>
                <option value="major">Major</option>
              </Select>
            </Field>
            {field("currency", "Currency", "A code or an expression.", { ...CODE, required: draft.amount !== "" })}
          </div>
          {field("reference", "Outside reference", "The destination's id for it, such as output.id.", CODE)}
          {field("customer", "Customer", "For whom, if the agent does not say.", CODE)}
          {field("account", "Account", "Whose statement it appears on, if you have several.")}
          {lines("lookup", "Also find it by", "One expression a line.")}
        </div>
      </Section>
      <Section title="Approval" description="When a person is asked.">
        <div className={PAIRS}>
          {field("approvers", "People who must approve", undefined, {
            type: "number",
            min: 1,
            max: 5,
            placeholder: "1",
          })}
          {field("group", "Approver group", undefined, { placeholder: "Any approver" })}
          {seconds("expires_in_s", "Expires after", "a day")}
          {seconds("escalate_after_s", "Escalates after", "halfway to its deadline")}
          {field("escalate_to", "Escalates to the group", "Its members may then decide too.")}
        </div>
      </Section>
      <Section
        title="Sensitive fields"
        description="Well-known secrets and personal data are handled without being listed."
      >
        <FieldRows rows={draft.fields} onChange={(fields) => edit({ fields })} />
        <Problems of={problemsAt(problems, "fields")} />
      </Section>
      <Section title="Scope and retries">
        <div className={PAIRS}>
          {field("scope", "Scope", "What the agent's key must hold.", CODE)}
          {field("error_when", "Failed if", "A condition over output, for a refusal sent as a success.", CODE)}
          {lines("refusals", "Plain refusals", "Phrases by which an error says that nothing was done, one a line.")}
          {seconds("idempotent_for_s", "The destination honours a key for", "not at all")}
          {seconds("settle_s", "A lost request may still arrive for", "a minute")}
          {seconds("duplicate_window_s", "Like calls are twins within", "a day")}
        </div>
      </Section>
    </>
  );
}
