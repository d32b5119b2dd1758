import type { ToolEntry, ToolRule } from "@/lib/domain/catalogue";
import type { ReviewMode } from "@/lib/domain/envelope";
import type { FieldRule } from "@/sdk/src/contract";

const TEXTS = [
  "tool",
  "operation",
  "kind",
  "consequence",
  "target",
  "customer",
  "reference",
  "scope",
  "error_when",
] as const;
const SECONDS = ["settle_s", "idempotent_for_s", "duplicate_window_s"] as const;
const APPROVAL_NUMBERS = ["expires_in_s", "approvers", "escalate_after_s"] as const;

export type TextName =
  | (typeof TEXTS | typeof SECONDS | typeof APPROVAL_NUMBERS)[number]
  | "group"
  | "sample_percent"
  | "amount"
  | "currency"
  | "lookup";

/** An entry as the form holds it, with every value as it was typed. A row's `key` is only for React. */
export interface Draft extends Record<TextName, string> {
  review_mode: ReviewMode;
  unit: "minor" | "major";
  rules: (ToolRule & { key: number })[];
  fields: { key: number; path: string; rule: FieldRule }[];
  /** The form has no control for it, and keeps it as it is. */
  check: ToolEntry["check"];
}

const mapNames = <Name extends string, Value>(names: readonly Name[], read: (name: Name) => Value) =>
  Object.fromEntries(names.map((name) => [name, read(name)])) as Record<Name, Value>;

/** Rounds away the dust of binary fractions, so that 0.07 is 7%. */
const scaled = (value: number, by: number): number => Number((value * by).toPrecision(12));

export function toDraft(entry: ToolEntry): Draft {
  const { amount, approval, sample_rate, review_mode, check } = entry;
  return {
    ...mapNames([...TEXTS, ...SECONDS], (name) => String(entry[name] ?? "")),
    ...mapNames([...APPROVAL_NUMBERS, "group"], (name) => String(approval?.[name] ?? "")),
    sample_percent: sample_rate === undefined ? "" : String(scaled(sample_rate, 100)),
    amount: amount?.minor ?? amount?.major ?? "",
    unit: amount?.major === undefined ? "minor" : "major",
    currency: amount?.currency ?? "",
    lookup: entry.lookup?.join("\n") ?? "",
    rules: (entry.rules ?? []).map((rule, key) => ({ ...rule, key })),
    fields: Object.entries(entry.fields ?? {}).map(([path, rule], key) => ({ key, path, rule })),
    review_mode,
    check,
  };
}

const text = (typed: string): string | undefined => typed.trim() || undefined;
const number = (typed: string, by = 1): number | undefined => (text(typed) ? scaled(Number(typed), by) : undefined);

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.values(value).some((member) => member !== undefined) ? value : undefined;

/** The entry as JSON. The server says what is wrong with it, if anything. */
export function entryJson(draft: Draft): string {
  const lookup = draft.lookup.split("\n").flatMap((line) => text(line) ?? []);
  return JSON.stringify({
    ...mapNames(TEXTS, (name) => text(draft[name])),
    ...mapNames(SECONDS, (name) => number(draft[name])),
    review_mode: draft.review_mode,
    sample_rate: number(draft.sample_percent, 0.01),
    amount: text(draft.amount) && { [draft.unit]: text(draft.amount), currency: text(draft.currency) },
    lookup: unlessEmpty(lookup),
    rules: unlessEmpty(draft.rules.map(({ key: _, ...rule }) => rule)),
    fields: unlessEmpty(Object.fromEntries(draft.fields.map(({ path, rule }) => [path.trim(), rule]))),
    approval: unlessEmpty({ ...mapNames(APPROVAL_NUMBERS, (name) => number(draft[name])), group: text(draft.group) }),
    check: draft.check,
  });
}

export const nextKey = (rows: { key: number }[]): number => Math.max(-1, ...rows.map(({ key }) => key)) + 1;
