import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/field";
import { COMPARISONS, type Condition, type Conditions, type Literal, TEXT_TESTS } from "@/lib/domain/conditions";
import { isMoney, testWords, type Vocabulary } from "@/lib/domain/rule-sentences";
import { type ChoiceGroup, choiceFor, type FieldChoice, labelOf } from "./field-choices";
import { commaList, NumberInput, OfferingInput, optionsOf, ParsedInput, RemoveButton } from "./inputs";

export const NO_CONDITION: Condition = { field: "", test: "==", value: "" };

const TESTS: Record<FieldChoice["type"], Condition["test"][]> = {
  number: [">", ">=", "<", "<=", "==", "!=", "in", "not in", "has", "lacks"],
  text: ["==", "!=", "in", "not in", ...TEXT_TESTS, "has", "lacks"],
  boolean: ["==", "has", "lacks"],
  fact: ["has", "lacks"],
};

const isComparison = (test: Condition["test"]): boolean => (COMPARISONS as readonly string[]).includes(test);

/** The condition with another test, and as much of its value as fits that. */
function withTest({ field, value, other }: Condition, test: Condition["test"], { type }: FieldChoice): Condition {
  const values = [value ?? []].flat().filter((one) => one !== "");
  if (test === "has" || test === "lacks") return { field, test };
  if (test === "in" || test === "not in") return { field, test, value: values };
  if (other !== undefined && isComparison(test)) return { field, test, other } as Condition;
  return { field, test, value: values[0] ?? (type === "boolean" || "") };
}

interface FieldSelectProps {
  label: string;
  groups: ChoiceGroup[];
  field: string;
  onChange: (field: string) => void;
}

function FieldSelect({ label, groups, field, onChange }: FieldSelectProps): ReactNode {
  const isListed = groups.some(({ choices }) => choices.some((one) => one.field === field));
  return (
    <Select
      required
      aria-label={label}
      className="flex-2 basis-48"
      value={field}
      onChange={({ target }) => onChange(target.value)}
    >
      {!isListed && <option value={field}>{field ? labelOf(field) : "Choose a field"}</option>}
      {groups.map(({ label: name, choices }) => (
        <optgroup key={name} label={name}>
          {optionsOf(Object.fromEntries(choices.map((one) => [one.field, labelOf(one.field)])))}
        </optgroup>
      ))}
    </Select>
  );
}

interface RowProps {
  name: string;
  condition: Condition;
  groups: ChoiceGroup[];
  vocabulary: Vocabulary;
  onChange: (condition: Condition) => void;
}

function ValueInput({ name, condition, groups, vocabulary, onChange }: RowProps): ReactNode {
  const { field, value, other } = condition;
  const { type, examples } = choiceFor(groups, condition);
  const set = (next: Literal | Literal[]): void => onChange({ ...condition, value: next } as Condition);
  const look = { "aria-label": `${name}: value`, className: "flex-1 basis-28", required: true };
  if (other !== undefined) {
    const alike = groups.map((group) => ({ ...group, choices: group.choices.filter((one) => one.type === type) }));
    return (
      <FieldSelect
        label={`${name}: other field`}
        groups={alike.filter(({ choices }) => choices.length > 0)}
        field={other}
        onChange={(next) => onChange({ ...condition, other: next } as Condition)}
      />
    );
  }
  if (value === undefined) return null;
  if (Array.isArray(value)) {
    const read = (text: string): { value: Literal[] } | undefined => {
      const items = type === "number" ? commaList(text).map(Number) : commaList(text);
      return items.some(Number.isNaN) ? undefined : { value: items };
    };
    const write = (items: Literal[]): string => items.join(", ");
    const advice = "Type numbers, with commas between them.";
    return (
      <ParsedInput
        {...look}
        placeholder={write(examples.slice(0, 2)) || "one, another"}
        {...{ value, read, write, advice }}
        onChange={set}
      />
    );
  }
  if (type === "boolean") {
    return (
      <Select {...look} value={String(value)} onChange={({ target }) => set(target.value === "true")}>
        {optionsOf({ true: "true", false: "false" })}
      </Select>
    );
  }
  if (type === "text") {
    return (
      <OfferingInput {...look} offers={examples} value={String(value)} onChange={({ target }) => set(target.value)} />
    );
  }
  const isAmount = isMoney(field, vocabulary);
  const currency = isAmount ? vocabulary.countsLike : undefined;
  const unit = isAmount && (currency ? vocabulary.currency : "minor units");
  return (
    <span className="flex flex-1 basis-28 items-center gap-1.5">
      <NumberInput
        mayBeNegative
        {...look}
        className="w-full"
        currency={currency}
        placeholder={isAmount || examples.length === 0 ? undefined : `such as ${examples[0]}`}
        value={typeof value === "number" ? value : undefined}
        onChange={(next) => set(next ?? "")}
      />
      {unit && <span className="whitespace-nowrap text-muted">{unit}</span>}
    </span>
  );
}

function ConditionRow(props: RowProps): ReactNode {
  const { name, condition, groups, onChange } = props;
  const { field, test, other } = condition;
  const chosen = choiceFor(groups, condition);
  const canBeMissing = !field.endsWith(")") && !field.endsWith("]");
  const tests = [
    ...new Set([...TESTS[chosen.type].filter((one) => canBeMissing || (one !== "has" && one !== "lacks")), test]),
  ];
  function choose(next: string): void {
    const fresh = { ...NO_CONDITION, field: next };
    const choice = choiceFor(groups, fresh);
    onChange(withTest(fresh, TESTS[choice.type][0] as Condition["test"], choice));
  }
  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
      <FieldSelect label={`${name}: field`} groups={groups} field={field} onChange={choose} />
      {field && (
        <>
          <Select
            aria-label={`${name}: test`}
            value={test}
            onChange={({ target }) => onChange(withTest(condition, target.value as Condition["test"], chosen))}
          >
            {optionsOf(Object.fromEntries(tests.map((one) => [one, testWords(field, one)])))}
          </Select>
          <ValueInput {...props} />
          {isComparison(test) && (
            <Button
              variant="ghost"
              size="sm"
              onClick={() =>
                onChange(
                  other === undefined
                    ? ({ field, test, other: "" } as Condition)
                    : withTest({ field, test: "has" }, test, chosen),
                )
              }
            >
              {other === undefined ? "Use a field" : "Use a value"}
            </Button>
          )}
        </>
      )}
    </div>
  );
}

interface ConditionRowsProps extends Pick<RowProps, "name" | "groups" | "vocabulary"> {
  form: Conditions;
  onChange: (form: Conditions) => void;
}

/** A rule's condition, as choices. */
export function ConditionRows({ form, onChange, name, ...rest }: ConditionRowsProps): ReactNode {
  const { parts } = form;
  return (
    <div className="flex flex-col items-start gap-2">
      {parts.map((condition, place) => {
        const own = `${name}, condition ${place + 1}`;
        return (
          <div key={place} className="flex w-full items-start gap-2 max-sm:flex-col max-sm:items-stretch">
            {place > 0 && (
              <Select
                aria-label={`${own}: joined by`}
                className="shrink-0 self-start"
                value={form.joiner}
                onChange={({ target }) => onChange({ ...form, joiner: target.value as Conditions["joiner"] })}
              >
                {optionsOf({ "&&": "and", "||": "or" })}
              </Select>
            )}
            <div className="flex min-w-0 flex-1 items-start gap-1">
              <ConditionRow
                {...rest}
                name={own}
                condition={condition}
                onChange={(next) => onChange({ ...form, parts: parts.with(place, next) })}
              />
              {parts.length > 1 && (
                <RemoveButton name={own} onClick={() => onChange({ ...form, parts: parts.toSpliced(place, 1) })} />
              )}
            </div>
          </div>
        );
      })}
      <Button variant="ghost" size="sm" onClick={() => onChange({ ...form, parts: [...parts, NO_CONDITION] })}>
        <Plus aria-hidden /> Add a condition
      </Button>
    </div>
  );
}
