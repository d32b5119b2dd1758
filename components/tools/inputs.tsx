import { Trash2 } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input, Select } from "@/components/ui/field";
import type { Problem } from "@/lib/domain/catalogue";
import { toMajor, toMinor } from "@/lib/domain/money";
import { capitalize } from "@/lib/domain/words";

export const CODE = { className: "font-mono", spellCheck: false, autoComplete: "off", autoCapitalize: "off" };

export const optionsOf = (labels: Record<string, string>): ReactNode =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

export function RemoveButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return (
    <Button variant="ghost" size="sm" aria-label={`Remove ${name}`} onClick={onClick}>
      <Trash2 aria-hidden />
    </Button>
  );
}

type InputProps = Omit<ComponentProps<"input">, "value" | "onChange">;

interface ParsedInputProps<Value> extends InputProps {
  value: Value;
  write: (value: Value) => string;
  /** Undefined while the text stands for no value. */
  read: (text: string) => { value: Value } | undefined;
  /** What to type, for when it does not. */
  advice: string;
  onChange: (value: Value) => void;
}

/** Keeps the text as it is typed, such as "12.", and passes on each value that it comes to stand for. */
export function ParsedInput<Value>({
  value,
  write,
  read,
  advice,
  onChange,
  ...rest
}: ParsedInputProps<Value>): ReactNode {
  const [typed, setTyped] = useState<{ text: string; standsFor: string }>();
  const text = typed?.standsFor === write(value) ? typed.text : write(value);
  return (
    <Input
      autoComplete="off"
      {...rest}
      ref={(input) => input?.setCustomValidity(read(text) ? "" : advice)}
      aria-invalid={text !== "" && !read(text)}
      value={text}
      onChange={({ target }) => {
        const parsed = read(target.value);
        setTyped({ text: target.value, standsFor: write(parsed ? parsed.value : value) });
        if (parsed) onChange(parsed.value);
      }}
    />
  );
}

interface NumberInputProps extends InputProps {
  value: number | undefined;
  /** With one, the value is in its minor units, and is typed in whole ones. */
  currency?: string;
  mayBeNegative?: boolean;
  onChange: (value: number | undefined) => void;
}

export function NumberInput({ currency, mayBeNegative = false, ...rest }: NumberInputProps): ReactNode {
  function read(typed: string): { value: number | undefined } | undefined {
    const text = typed.trim().replace(/^(-?[1-9]\d{0,2}(?:,\d{3})+)(?=\.|$)/, (whole) => whole.replaceAll(",", ""));
    if (text === "") return { value: undefined };
    if (text.startsWith("-") && !mayBeNegative) return undefined;
    const value = currency ? toMinor(text, currency) : Number(/^-?\d+(\.\d+)?$/.exec(text)?.[0]);
    return Number.isFinite(value) ? { value } : undefined;
  }
  const write = (minor: number | undefined): string =>
    minor !== undefined && currency ? toMajor({ minor, currency }).replace(/\.0+$/, "") : String(minor ?? "");
  const advice = currency ? "Type an amount, such as 200 or 49.50." : "Type a number, such as 3.";
  return <ParsedInput inputMode="decimal" {...rest} read={read} write={write} advice={advice} />;
}

export const commaList = (text: string): string[] => text.split(",").flatMap((item) => item.trim() || []);

/** A text input that offers values, and takes any other. */
export function OfferingInput({
  offers,
  ...rest
}: { offers: readonly unknown[] } & ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <>
      <Input autoComplete="off" list={id} {...rest} />
      <datalist id={id}>
        {offers.map((offer) => (
          <option key={String(offer)} value={String(offer)} />
        ))}
      </datalist>
    </>
  );
}

interface Asking {
  approvers?: number;
  group?: string;
}

/** Who must agree, when a rule or a limit asks. */
export function AskingFields(props: {
  value: Asking;
  groups: string[];
  onChange: (change: Asking) => void;
}): ReactNode {
  const { value, groups, onChange } = props;
  const isEmpty = value.group !== undefined && !groups.includes(value.group);
  return (
    <>
      <Field label="People who must approve">
        <Select
          value={value.approvers ?? ""}
          onChange={({ target }) => onChange({ approvers: Number(target.value) || undefined })}
        >
          <option value="">As for the tool</option>
          {optionsOf({ 1: "1", 2: "2", 3: "3", 4: "4", 5: "5" })}
        </Select>
      </Field>
      <Field label="From the group" hint={isEmpty && "Nobody is in this group yet, so its requests would wait."}>
        <OfferingInput
          offers={groups}
          placeholder="As for the tool"
          value={value.group ?? ""}
          onChange={({ target }) => onChange({ group: target.value || undefined })}
        />
      </Field>
    </>
  );
}

interface Naming {
  id: string;
  message?: string;
  shadow?: boolean;
}

interface NamingFieldsProps {
  value: Naming;
  problemsOf: (key: keyof Naming) => Problem[];
  onChange: (change: Partial<Naming>) => void;
}

/** What a rule or a limit is called, what it says, and whether it decides. */
export function NamingFields({ value: { id, message, shadow }, problemsOf, onChange }: NamingFieldsProps): ReactNode {
  return (
    <>
      <div className="sm:col-span-2">
        <Field label="Message" hint="What the agent and the approver read. It may hold {amount} and {target}.">
          <Input
            autoComplete="off"
            value={message ?? ""}
            onChange={({ target }) => onChange({ message: target.value || undefined })}
          />
        </Field>
        <Problems of={problemsOf("message")} source={message} />
      </div>
      <div>
        <Field label="Name">
          <Input required autoComplete="off" value={id} onChange={({ target }) => onChange({ id: target.value })} />
        </Field>
        <Problems of={problemsOf("id")} />
      </div>
      <Choice
        label="Keep it in shadow"
        hint="It decides nothing, and counts what it would have done."
        className="self-end"
        checked={shadow ?? false}
        onChange={({ target }) => onChange({ shadow: target.checked || undefined })}
      />
    </>
  );
}

export const problemsAt = (problems: Problem[], ...path: Problem["path"]): Problem[] =>
  problems.filter((problem) => path.every((key, at) => problem.path[at] === key));

/** What is wrong with a field, with the part of its text that is at fault marked. */
export function Problems({ of, source }: { of: Problem[]; source?: string }): ReactNode {
  return of.map(({ message, range }) => (
    <p key={message} className="mt-1 text-xs font-normal text-danger wrap-anywhere">
      {capitalize(message)}
      {source && range && (
        <code className="mt-0.5 block font-mono whitespace-pre-wrap text-muted">
          {source.slice(0, range.start)}
          <mark className="bg-danger-soft text-danger underline decoration-wavy">
            {source.slice(range.start, range.end) || "  "}
          </mark>
          {source.slice(range.end)}
        </code>
      )}
    </p>
  ));
}
