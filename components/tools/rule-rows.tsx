import { ArrowUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Select, Textarea } from "@/components/ui/field";
import type { Problem, ToolRule } from "@/lib/domain/catalogue";
import { type Conditions, readConditions, writeConditions } from "@/lib/domain/conditions";
import type { Vocabulary } from "@/lib/domain/rule-sentences";
import { ConditionRows, NO_CONDITION } from "./condition-rows";
import { nextKey, type RuleRow } from "./entry-draft";
import type { ChoiceGroup } from "./field-choices";
import { AskingFields, CODE, NamingFields, optionsOf, Problems, problemsAt, RemoveButton } from "./inputs";
import { freeName, ruleName } from "./names";
import { RuleSentence } from "./rule-sentence";
import { TREATMENTS } from "./words";

interface Shared {
  choices: ChoiceGroup[];
  vocabulary: Vocabulary;
  /** The approver groups that have members. */
  groups: string[];
}

const BLANK: Conditions = { unless: false, joiner: "&&", parts: [NO_CONDITION] };

const isBlank = ({ form, when }: RuleRow): boolean =>
  form?.parts.some(({ field, other }) => field === "" || other === "") ?? when.trim() === "";

interface RuleFormProps extends Shared {
  name: string;
  rule: RuleRow;
  problems: Problem[];
  edit: (change: Partial<RuleRow>) => void;
}

function RuleForm({ name, rule, problems, edit, choices, vocabulary, groups }: RuleFormProps): ReactNode {
  const { form, when } = rule;
  const setForm = (next: Conditions): void => edit({ form: next, when: writeConditions(next) });
  const asChoices = form ? undefined : when.trim() === "" ? BLANK : readConditions(when);
  const at = (key: string): Problem[] => problems.filter(({ path }) => path[2] === key);
  function treat(then: ToolRule["then"]): void {
    edit({ then, ...(then === "require_approval" ? {} : { approvers: undefined, group: undefined }) });
  }
  return (
    <div className="mt-3 flex flex-col gap-3 border-t pt-3">
      <div className="flex flex-wrap items-center gap-2">
        <Select
          aria-label={`${name}: treatment`}
          value={rule.then}
          onChange={({ target }) => treat(target.value as ToolRule["then"])}
        >
          {optionsOf(TREATMENTS)}
        </Select>
        {form ? (
          <Select
            aria-label={`${name}: if or unless`}
            value={String(form.unless)}
            onChange={({ target }) => setForm({ ...form, unless: target.value === "true" })}
          >
            {optionsOf({ false: "if", true: "unless" })}
          </Select>
        ) : (
          "if"
        )}
        {(form ?? asChoices) && (
          <Button
            variant="ghost"
            size="sm"
            className="ml-auto"
            onClick={() => edit({ form: asChoices, when: isBlank(rule) ? "" : when })}
          >
            {form ? "Write it in CEL" : "Choose from fields"}
          </Button>
        )}
      </div>
      <div>
        {form ? (
          <ConditionRows name={name} form={form} groups={choices} vocabulary={vocabulary} onChange={setForm} />
        ) : (
          <Textarea
            {...CODE}
            required
            rows={2}
            className="field-sizing-content w-full font-mono"
            aria-label={`${name}: condition`}
            aria-invalid={at("when").length > 0}
            placeholder="input.amount > 5000"
            value={when}
            onChange={({ target }) => edit({ when: target.value })}
          />
        )}
        {!isBlank(rule) && <Problems of={at("when")} source={form ? undefined : when} />}
      </div>
      <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
        {rule.then === "require_approval" && <AskingFields value={rule} groups={groups} onChange={edit} />}
        <NamingFields value={rule} problemsOf={at} onChange={edit} />
      </div>
    </div>
  );
}

interface RuleRowsProps extends Shared {
  rows: RuleRow[];
  problems: Problem[];
  mayEdit: boolean;
  /** What a rule in force has done lately. */
  activityOf: (id: string) => ReactNode;
  onChange: (rows: RuleRow[]) => void;
}

export function RuleRows({ rows, problems, mayEdit, activityOf, onChange, ...shared }: RuleRowsProps): ReactNode {
  const [open, setOpen] = useState<number[]>([]);
  function named(rule: RuleRow): RuleRow {
    const taken = rows.flatMap(({ key, id }) => (key === rule.key ? [] : id));
    return rule.unnamed ? { ...rule, id: freeName(ruleName(rule.form?.parts[0]?.field), taken) } : rule;
  }
  function add(): void {
    const key = nextKey(rows);
    // Below a rule that allows, it would never see the calls that it is meant to hold.
    const allowing = rows.findIndex(({ then, shadow }) => !shadow && (then === "allow" || then === "alert"));
    const rule: RuleRow = { key, id: "", unnamed: true, when: "", then: "require_approval", form: BLANK };
    onChange(rows.toSpliced(allowing < 0 ? rows.length : allowing, 0, named(rule)));
    setOpen([...open, key]);
  }
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map((rule, place) => {
        const name = `Rule ${place + 1}`;
        const own = problemsAt(problems, "rules", place);
        const mustStayOpen = own.length > 0 || isBlank(rule);
        const isOpen = mayEdit && (open.includes(rule.key) || mustStayOpen);
        function edit(change: Partial<RuleRow>): void {
          if (!open.includes(rule.key)) setOpen([...open, rule.key]);
          onChange(rows.with(place, named({ ...rule, ...change, unnamed: rule.unnamed && change.id === undefined })));
        }
        return (
          <fieldset key={rule.key} aria-label={name} className="card w-full min-w-0 px-3 py-2.5 text-sm">
            <div className="flex flex-wrap items-start justify-end gap-x-2 gap-y-1">
              <span className="w-4 text-muted">{place + 1}</span>
              <div className="min-w-0 flex-1 basis-56">
                {isBlank(rule) ? "A new rule" : <RuleSentence rule={rule} vocabulary={shared.vocabulary} />}
                <p className="text-xs text-muted wrap-anywhere">
                  {rule.id}
                  {activityOf(rule.id)}
                </p>
              </div>
              {mayEdit && (
                <div className="flex items-center">
                  {!mustStayOpen && (
                    <Button
                      size="sm"
                      className="mr-1"
                      aria-expanded={isOpen}
                      aria-label={`${isOpen ? "Close" : "Edit"} ${name}`}
                      onClick={() => setOpen(isOpen ? open.filter((key) => key !== rule.key) : [...open, rule.key])}
                    >
                      {isOpen ? "Close" : "Edit"}
                    </Button>
                  )}
                  <Button
                    variant="ghost"
                    size="sm"
                    aria-label={`Move ${name} up`}
                    className={place === 0 ? "invisible" : undefined}
                    onClick={() => onChange(rows.toSpliced(place, 1).toSpliced(place - 1, 0, rule))}
                  >
                    <ArrowUp aria-hidden />
                  </Button>
                  <RemoveButton name={name} onClick={() => onChange(rows.toSpliced(place, 1))} />
                </div>
              )}
            </div>
            {isOpen && <RuleForm {...shared} name={name} rule={rule} problems={own} edit={edit} />}
          </fieldset>
        );
      })}
      {mayEdit && (
        <Button onClick={add}>
          <Plus aria-hidden /> Add a rule
        </Button>
      )}
      {!mayEdit && rows.length === 0 && <p className="text-sm text-muted">It has no rules.</p>}
    </div>
  );
}
