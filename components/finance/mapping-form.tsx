import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input, Select } from "@/components/ui/field";
import { Table } from "@/components/ui/table";
import type { Mapping } from "@/lib/sources/statements/mapping";
import type { Answers, MappingQuestion } from "@/lib/sources/statements/problems";

const ROLES = {
  time: "Date or time",
  clock: "Time of day",
  zone: "Time zone column",
  amount: "Amount",
  currency: "Currency",
  reference: "Refund id",
  payment: "Payment id",
  action_id: "Action id",
  type: "Row type",
} as const satisfies Partial<Record<keyof Mapping, string>>;
type Role = keyof typeof ROLES;

const ROLE_NAMES = Object.keys(ROLES) as Role[];

const listOf = (text: string): string[] => text.split(",").flatMap((value) => value.trim() || []);

function Preview({ question, mapping }: { question: MappingQuestion; mapping: Partial<Mapping> }): ReactNode {
  const columns = question.columns.map((heading, index) => {
    const roles = ROLE_NAMES.filter((role) => mapping[role] === heading);
    return { heading, index, roles, look: roles.length > 0 ? "bg-accent-soft text-ink" : "text-muted" };
  });
  const named = columns.filter(({ heading }) => heading !== "");
  return (
    <Table label="The file's first rows">
      <thead>
        <tr>
          {named.map(({ heading, index, roles, look }) => (
            <th key={index} className={look}>
              {heading}{" "}
              {roles.map((role) => (
                <Badge key={role} tone="accent">
                  {ROLES[role]}
                </Badge>
              ))}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {question.sample.map((cells, line) => (
          <tr key={line}>
            {named.map(({ index, look }) => (
              <td key={index} className={`whitespace-nowrap ${look}`}>
                {cells[index]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

interface MappingFormProps {
  question: MappingQuestion;
  onAnswer(answers: Answers): void;
}

export function MappingForm({ question, onAnswer }: MappingFormProps): ReactNode {
  const [mapping, setMapping] = useState<Partial<Mapping>>(question.saved ?? {});
  const set = (change: Partial<Mapping>): void => setMapping({ ...mapping, ...change });
  const headings = [...new Set(question.columns)].filter(Boolean);

  const column = (role: Role, absent?: string): ReactNode => (
    <Field label={ROLES[role]}>
      <Select
        required={!absent}
        value={mapping[role] ?? ""}
        onChange={({ target }) => set({ [role]: target.value || undefined })}
      >
        <option value="">{absent ?? "Choose a column"}</option>
        {headings.map((heading) => (
          <option key={heading}>{heading}</option>
        ))}
      </Select>
    </Field>
  );

  const types = (name: "refund_types" | "reversal_types" | "other_types", label: string): ReactNode => (
    <Field label={label} hint="With commas between them">
      <Input
        required={name === "refund_types"}
        defaultValue={mapping[name]?.join(", ")}
        onChange={({ target }) => set({ [name]: listOf(target.value) })}
      />
    </Field>
  );

  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        onAnswer({ mapping: mapping as Mapping });
      }}
    >
      <div>
        <h3 className="font-semibold">Which column is which?</h3>
        <p className="text-sm text-muted">
          {question.format
            ? `This file is recognised as a ${question.format}, so your choice serves this run alone.`
            : "Once you apply the run, this is saved for every file with these columns."}
        </p>
      </div>
      <Preview question={question} mapping={mapping} />
      <div className="grid gap-3 sm:grid-cols-2 lg:grid-cols-4">
        {column("time")}
        {column("clock", "With the date, or none")}
        {column("zone", "Not in the file")}
        {column("amount")}
        {column("currency", "The same in every row")}
        {!mapping.currency && (
          <Field label="Code of that currency">
            <Input
              required
              pattern="[A-Za-z]{3}"
              placeholder="USD"
              defaultValue={mapping.fixed_currency}
              onChange={({ target }) => set({ fixed_currency: target.value || undefined })}
            />
          </Field>
        )}
        {column("reference", "Not in the file")}
        {column("payment", "Not in the file")}
        {column("action_id", "Not in the file")}
        <Field label="Refunds are">
          <Select
            required
            value={mapping.refunds ?? ""}
            onChange={({ target }) => set({ refunds: target.value as Mapping["refunds"] })}
          >
            <option value="">Choose</option>
            <option value="by_type">Rows of certain types</option>
            <option value="negative">Rows with a negative amount</option>
            <option value="all">All rows</option>
          </Select>
        </Field>
        {mapping.refunds === "by_type" && (
          <>
            {column("type")}
            {types("refund_types", "Types that mean a refund")}
            {types("reversal_types", "Types that mean a failed refund")}
            {types("other_types", "Other types that take money out")}
          </>
        )}
      </div>
      <Choice
        label="Amounts are in minor units, so that 4800 is $48.00"
        checked={mapping.minor_units ?? false}
        onChange={({ target }) => set({ minor_units: target.checked })}
      />
      <Button type="submit" variant="primary" className="self-start">
        Use these columns
      </Button>
    </form>
  );
}
