import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Choice, Field, Input, Select } from "@/components/ui/field";
import type { Problem } from "@/lib/domain/catalogue";
import { describeFact } from "@/lib/domain/rule-sentences";
import type { FieldRule } from "@/sdk/src/contract";
import { type Draft, type FactRow, nextKey } from "./entry-draft";
import { CODE, commaList, NumberInput, optionsOf, ParsedInput, Problems, problemsAt, RemoveButton } from "./inputs";

interface RowsProps<Row> {
  rows: Row[];
  onChange: (rows: Row[]) => void;
}

export function FactRows({ rows, problems, onChange }: RowsProps<FactRow> & { problems: Problem[] }): ReactNode {
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map((fact, place) => {
        const edit = (change: Partial<FactRow>): void =>
          onChange(rows.with(place, { ...fact, ...change, offered: false }));
        const own = problemsAt(problems, "facts", fact.name);
        return (
          <fieldset key={fact.key} aria-label={`Fact ${place + 1}`} className="card w-full min-w-0 px-3 py-2.5 text-sm">
            <div className="flex items-start justify-between gap-2">
              <p className="wrap-anywhere">
                <strong>{fact.name || "A new fact"}</strong>
                {fact.from.length > 0 && `: ${describeFact(fact)}`}
              </p>
              <RemoveButton name={`Fact ${place + 1}`} onClick={() => onChange(rows.toSpliced(place, 1))} />
            </div>
            <Problems of={own} source={fact.where} />
            <Disclosure summary="Change it" open={fact.offered === false || undefined}>
              <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
                <Field label="Name" hint="Rules read it as facts.NAME.">
                  <Input {...CODE} required value={fact.name} onChange={({ target }) => edit({ name: target.value })} />
                </Field>
                <Field label="From the tools" hint="With commas between them.">
                  <ParsedInput
                    {...CODE}
                    required
                    advice=""
                    value={fact.from}
                    read={(text) => ({ value: commaList(text) })}
                    write={(names) => names.join(", ")}
                    onChange={(from) => edit({ from })}
                  />
                </Field>
                <Field label="Where" hint="CEL that ties the result to this call." className="sm:col-span-2">
                  <Input
                    {...CODE}
                    placeholder="output.id == input.order_id"
                    value={fact.where ?? ""}
                    onChange={({ target }) => edit({ where: target.value || undefined })}
                  />
                </Field>
                <Field label="No older than, in seconds">
                  <NumberInput
                    placeholder="Any age"
                    value={fact.max_age_s}
                    onChange={(max_age_s) => edit({ max_age_s })}
                  />
                </Field>
                <Choice
                  className="self-end"
                  label="Every result, as a list"
                  hint="Otherwise only the latest."
                  checked={fact.every ?? false}
                  onChange={({ target }) => edit({ every: target.checked || undefined })}
                />
              </div>
            </Disclosure>
          </fieldset>
        );
      })}
      <Button onClick={() => onChange([...rows, { key: nextKey(rows), name: "", from: [], offered: false }])}>
        <Plus aria-hidden /> Add a fact
      </Button>
    </div>
  );
}

const FIELD_LABELS: Record<FieldRule, string> = {
  mask: "Mask: kept only as evidence",
  drop: "Drop: hashed, never stored",
  credential: "Credential: not hashed or stored",
  volatile: "Volatile: may change after approval",
  show: "Show: never masked",
};

export function FieldRows({ rows, onChange }: RowsProps<Draft["fields"][number]>): ReactNode {
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map((field, index) => {
        const name = `Field ${index + 1}`;
        const edit = (change: Partial<typeof field>): void => onChange(rows.with(index, { ...field, ...change }));
        return (
          <div key={field.key} className="flex w-full flex-wrap items-center gap-2">
            <Input
              {...CODE}
              className="flex-1 basis-40 font-mono"
              required
              aria-label={`${name}: path`}
              placeholder="input.note"
              value={field.path}
              onChange={({ target }) => edit({ path: target.value })}
            />
            <Select
              aria-label={`${name}: treatment`}
              value={field.rule}
              onChange={({ target }) => edit({ rule: target.value as FieldRule })}
            >
              {optionsOf(FIELD_LABELS)}
            </Select>
            <RemoveButton name={name} onClick={() => onChange(rows.toSpliced(index, 1))} />
          </div>
        );
      })}
      <Button onClick={() => onChange([...rows, { key: nextKey(rows), path: "", rule: "mask" }])}>
        <Plus aria-hidden /> Add a field
      </Button>
    </div>
  );
}
