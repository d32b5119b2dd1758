"use client";

import { type ReactNode, useEffect, useId, useState } from "react";
import { namesToPause, startPause } from "@/app/w/[workspace]/pauses/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Dialog } from "@/components/ui/dialog";
import { Choice, Field, Input } from "@/components/ui/field";
import { attempt } from "@/components/ui/form-failure";
import { type Pause, pausedWords } from "@/lib/domain/pauses";
import type { KnownNames } from "@/lib/server/features/pauses/pauses";

const FIELDS = { agent: "Agent", agent_version: "Version", tool: "Tool", kind: "Kind", tenant_id: "Tenant" } as const;
type Typed = Partial<Record<keyof typeof FIELDS, string>>;

function wordsFor(typed: Typed): string {
  const given = (field: keyof Typed): string | undefined => typed[field]?.trim() || undefined;
  const names = { agentId: given("agent"), agentVersion: given("agent_version"), tool: given("tool") };
  const match = { ...names, kind: given("kind"), tenantKey: given("tenant_id") } as Pause["match"];
  return pausedWords({ match }, `tenant ${given("tenant_id")}`);
}

interface NameFieldProps {
  field: keyof Typed;
  value: string;
  known?: string[];
  onChange(value: string): void;
}

function NameField({ field, value, known, onChange }: NameFieldProps): ReactNode {
  const list = useId();
  const name = value.trim();
  const unseen = name !== "" && known !== undefined && !known.includes(name);
  return (
    <Field label={FIELDS[field]} hint={unseen && <span className="text-waiting">No recent call has this name.</span>}>
      <Input
        name={field}
        list={list}
        value={value}
        placeholder="Any"
        autoComplete="off"
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={list}>
        {known?.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </Field>
  );
}

function PauseForm({ preset, onDone }: { preset: Typed; onDone(): void }): ReactNode {
  const [typed, setTyped] = useState(preset);
  const [known, setKnown] = useState<KnownNames & { tenant_id?: undefined }>();
  useEffect(() => void attempt(() => namesToPause({})).then(({ data }) => setKnown(data)), []);
  return (
    <ActionForm action={startPause} onSuccess={onDone}>
      <div className="grid grid-cols-2 gap-3">
        {(Object.keys(FIELDS) as (keyof Typed)[]).map((field) => (
          <NameField
            key={field}
            field={field}
            value={typed[field] ?? ""}
            known={known?.[field]}
            onChange={(value) => setTyped({ ...typed, [field]: value })}
          />
        ))}
      </div>
      <fieldset>
        <legend className="text-sm font-semibold">Until someone resumes</legend>
        <Choice type="radio" name="then" value="deny" defaultChecked label="Deny each one" />
        <Choice type="radio" name="then" value="require_approval" label="Ask a person about each one" />
      </fieldset>
      <Field label="Reason" hint="Everyone in the workspace sees it, on every page.">
        <Input
          name="reason"
          required
          maxLength={4000}
          autoComplete="off"
          autoFocus={Object.values(preset).some(Boolean)}
        />
      </Field>
      <Submit variant="danger" size="lg" className="wrap-anywhere">
        Pause {wordsFor(typed)}
      </Submit>
    </ActionForm>
  );
}

/** `preset` fills in what the page around it is about. */
export function PauseDialog({ trigger, preset = {} }: { trigger: ReactNode; preset?: Typed }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      title="Pause changes"
      description="The gate holds what matches at once, even if it was approved. Reads still run, unless you name their tool. Calls that go around the gate are not stopped."
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
    >
      <PauseForm preset={preset} onDone={() => setOpen(false)} />
    </Dialog>
  );
}
