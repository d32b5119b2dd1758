import { ArrowUp, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/field";
import type { ToolRule } from "@/lib/domain/catalogue";
import type { FieldRule } from "@/sdk/src/contract";
import { type Draft, nextKey } from "./entry-draft";
import { TREATMENTS } from "./words";

interface RowsProps<Row> {
  rows: Row[];
  onChange: (rows: Row[]) => void;
}

export const CODE = { className: "font-mono", spellCheck: false, autoComplete: "off", autoCapitalize: "off" };

const optionsOf = (labels: Record<string, string>): ReactNode =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

const treated = (treatment: string): Pick<ToolRule, "then"> => ({ then: treatment as ToolRule["then"] });

function RemoveButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return (
    <Button variant="ghost" size="sm" aria-label={`Remove ${name}`} onClick={onClick}>
      <Trash2 aria-hidden />
    </Button>
  );
}

export function RuleRows({ rows, onChange }: RowsProps<Draft["rules"][number]>): ReactNode {
  const add = (key: number): void =>
    onChange([...rows, { key, id: `rule-${key + 1}`, when: "", ...treated("require_approval") }]);
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map((rule, index) => {
        const name = `Rule ${index + 1}`;
        const edit = (change: Partial<ToolRule>): void => onChange(rows.with(index, { ...rule, ...change }));
        return (
          <fieldset
            key={rule.key}
            aria-label={name}
            className="card grid w-full min-w-0 grid-cols-[auto_minmax(0,1fr)] items-center gap-2 p-2.5 text-sm"
          >
            <span className="text-muted">If</span>
            <Input
              {...CODE}
              required
              aria-label={`${name}: condition`}
              placeholder="input.amount > 5000"
              value={rule.when}
              onChange={({ target }) => edit({ when: target.value })}
            />
            <span className="self-start text-muted leading-8">then</span>
            <div className="flex flex-wrap items-center gap-2">
              <Select
                aria-label={`${name}: treatment`}
                value={rule.then}
                onChange={({ target }) => edit(treated(target.value))}
              >
                {optionsOf(TREATMENTS)}
              </Select>
              <span className="ml-auto text-muted max-sm:hidden">named</span>
              <Input
                required
                aria-label={`${name}: name`}
                className="w-40"
                value={rule.id}
                onChange={({ target }) => edit({ id: target.value })}
              />
              <Button
                variant="ghost"
                size="sm"
                aria-label={`Move ${name} up`}
                className={index === 0 ? "invisible" : undefined}
                onClick={() => onChange(rows.toSpliced(index, 1).toSpliced(index - 1, 0, rule))}
              >
                <ArrowUp aria-hidden />
              </Button>
              <RemoveButton name={name} onClick={() => onChange(rows.toSpliced(index, 1))} />
            </div>
          </fieldset>
        );
      })}
      <Button onClick={() => add(nextKey(rows))}>
        <Plus aria-hidden /> Add a rule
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
