"use client";

import { type ReactNode, useId, useState } from "react";
import { Field, Input, Select } from "@/components/ui/field";
import { useZone } from "@/components/ui/time";
import { type Time, timeAt } from "@/lib/domain/envelope";
import type { IncidentFilter } from "@/lib/domain/incidents/model";
import type { KnownNames } from "@/lib/server/features/pauses/pauses";

const NAMES = {
  agent: "Agent",
  agent_version: "Version",
  tool: "Tool",
  kind: "Kind",
  operation: "Operation",
  tenant_id: "Tenant",
} as const;
type Name = keyof typeof NAMES;

function NamesField(props: {
  label: string;
  names?: string[];
  known?: string[];
  onChange(names?: string[]): void;
}): ReactNode {
  const { label, names, known, onChange } = props;
  const list = useId();
  // What was typed is kept as it is, with its last comma.
  const [typed, setTyped] = useState<string>();
  return (
    <Field label={label}>
      <Input
        list={list}
        value={typed ?? names?.join(", ") ?? ""}
        placeholder="Any"
        autoComplete="off"
        onChange={({ target: { value } }) => {
          const given = value.split(",").flatMap((name) => name.trim() || []);
          setTyped(value);
          onChange(given.length > 0 ? given : undefined);
        }}
      />
      <datalist id={list}>
        {known?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Field>
  );
}

function TimeField({ label, time, onChange }: { label: string; time?: Time; onChange(time?: Time): void }): ReactNode {
  const zone = useZone();
  const [typed, setTyped] = useState<string>();
  const onTheWall = time && new Date(time).toLocaleString("sv-SE", { timeZone: zone }).replace(" ", "T").slice(0, 16);
  return (
    <Field label={label} className="max-sm:col-span-2">
      <Input
        type="datetime-local"
        max="9998-12-31T23:59"
        value={typed ?? onTheWall ?? ""}
        onChange={({ target: { value } }) => {
          setTyped(value);
          onChange(Number.isNaN(Date.parse(value)) ? undefined : timeAt(value));
        }}
      />
    </Field>
  );
}

interface ScopeFieldsProps {
  filter: IncidentFilter;
  known?: KnownNames;
  /** Gives only the field that changed. */
  onChange(change: IncidentFilter): void;
}

/** An incident's filter. It is sent as JSON in the field `filter`, so that what is left alone goes back exactly. */
export function ScopeFields({ filter, known, onChange }: ScopeFieldsProps): ReactNode {
  const zone = useZone();
  const [hadOperation] = useState(filter.operation !== undefined);
  const names = (Object.keys(NAMES) as Name[]).filter((name) => name !== "operation" || hadOperation);
  return (
    <div>
      <input type="hidden" name="filter" value={JSON.stringify(filter)} />
      <div className="grid grid-cols-2 gap-3">
        {names.map((name) => (
          <NamesField
            key={name}
            label={NAMES[name]}
            names={filter[name]}
            known={known?.[name as keyof KnownNames]}
            onChange={(given) => onChange({ [name]: given })}
          />
        ))}
        <Field label="Way in" className={hadOperation ? "col-span-2" : undefined}>
          <Select
            value={`${filter.gated ?? ""}`}
            onChange={({ target: { value } }) => onChange({ gated: value ? value === "true" : undefined })}
          >
            <option value="">Any</option>
            <option value="true">Through the gate</option>
            <option value="false">Reported afterwards</option>
          </Select>
        </Field>
        <TimeField label="From" time={filter.from} onChange={(from) => onChange({ from })} />
        <TimeField label="Until" time={filter.to} onChange={(to) => onChange({ to })} />
      </div>
      <p className="mt-2 text-xs text-muted">
        Put commas between several names. Times are in {zone}. With no end, it takes in new changes until it is closed.
      </p>
    </div>
  );
}
