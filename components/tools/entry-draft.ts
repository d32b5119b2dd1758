import type { ToolEntry, ToolRule } from "@/lib/domain/catalogue";
import type { FactEntry } from "@/lib/domain/catalogue-schema";
import { type Conditions, readConditions } from "@/lib/domain/conditions";
import type { ReviewMode } from "@/lib/domain/envelope";
import type { FieldRule } from "@/sdk/src/contract";
import { freeName } from "./names";

const TEXTS = [
  "tool",
  "operation",
  "kind",
  "consequence",
  "target",
  "customer",
  "reference",
  "account",
  "scope",
  "error_when",
] as const;
const SECONDS = ["settle_s", "idempotent_for_s", "duplicate_window_s"] as const;
const APPROVAL_NUMBERS = ["expires_in_s", "approvers", "escalate_after_s"] as const;
const APPROVAL_TEXTS = ["group", "escalate_to"] as const;

export type TextName =
  | (typeof TEXTS | typeof SECONDS | typeof APPROVAL_NUMBERS | typeof APPROVAL_TEXTS)[number]
  | "sample_percent"
  | "amount"
  | "currency"
  | "lookup"
  | "refusals";

/** `form` is its condition as choices. Without one, it is written in CEL. An `unnamed` one's id follows its field. */
export type RuleRow = ToolRule & { key: number; form?: Conditions; unnamed?: boolean };

/** One that is `offered` came with a chosen field, and goes when no rule reads it any more. */
export type FactRow = FactEntry & { key: number; name: string; offered?: boolean };

/** An entry as the form holds it, with every value as it was typed. A row's `key` is only for React. */
export interface Draft extends Record<TextName, string> {
  review_mode: ReviewMode;
  unit: "minor" | "major";
  rules: RuleRow[];
  facts: FactRow[];
  fields: { key: number; path: string; rule: FieldRule }[];
}

const mapNames = <Name extends string, Value>(names: readonly Name[], read: (name: Name) => Value) =>
  Object.fromEntries(names.map((name) => [name, read(name)])) as Record<Name, Value>;

/** Rounds away the dust of binary fractions, so that 0.07 is 7%. */
const scaled = (value: number, by: number): number => Number((value * by).toPrecision(12));

export function toDraft(entry: ToolEntry): Draft {
  const { amount, approval, sample_rate, review_mode } = entry;
  return {
    ...mapNames([...TEXTS, ...SECONDS], (name) => String(entry[name] ?? "")),
    ...mapNames([...APPROVAL_NUMBERS, ...APPROVAL_TEXTS], (name) => String(approval?.[name] ?? "")),
    sample_percent: sample_rate === undefined ? "" : String(scaled(sample_rate, 100)),
    amount: amount?.minor ?? amount?.major ?? "",
    unit: amount?.major === undefined ? "minor" : "major",
    currency: amount?.currency ?? "",
    lookup: entry.lookup?.join("\n") ?? "",
    refusals: entry.refusals?.join("\n") ?? "",
    rules: (entry.rules ?? []).map((rule, key) => ({ ...rule, key, form: readConditions(rule.when) })),
    facts: Object.entries(entry.facts ?? {}).map(([name, fact], key) => ({ ...fact, key, name })),
    fields: Object.entries(entry.fields ?? {}).map(([path, rule], key) => ({ key, path, rule })),
    review_mode,
  };
}

const text = (typed: string): string | undefined => typed.trim() || undefined;
const number = (typed: string, by = 1): number | undefined => (text(typed) ? scaled(Number(typed), by) : undefined);

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.values(value).some((member) => member !== undefined) ? value : undefined;

const lines = (typed: string): string[] | undefined =>
  unlessEmpty(typed.split("\n").flatMap((line) => text(line) ?? []));

/** The keys that the form has no control for stay as they are in `base`. The server says what is wrong, if anything. */
export function toEntry(draft: Draft, base: ToolEntry): ToolEntry {
  const amount = { scale: base.amount?.scale, [draft.unit]: text(draft.amount), currency: text(draft.currency) };
  const facts = draft.facts.map(({ key: _key, offered: _offered, name, ...fact }) => [name.trim(), fact]);
  const entry = {
    ...base,
    ...mapNames(TEXTS, (name) => text(draft[name])),
    ...mapNames(SECONDS, (name) => number(draft[name])),
    review_mode: draft.review_mode,
    sample_rate: number(draft.sample_percent, 0.01),
    amount: text(draft.amount) && amount,
    lookup: lines(draft.lookup),
    refusals: lines(draft.refusals),
    facts: unlessEmpty(Object.fromEntries(facts)),
    rules: unlessEmpty(draft.rules.map(({ key: _key, form: _form, unnamed: _unnamed, ...rule }) => rule)),
    fields: unlessEmpty(Object.fromEntries(draft.fields.map(({ path, rule }) => [path.trim(), rule]))),
    approval: unlessEmpty({
      ...mapNames(APPROVAL_NUMBERS, (name) => number(draft[name])),
      ...mapNames(APPROVAL_TEXTS, (name) => text(draft[name])),
    }),
  };
  return JSON.parse(JSON.stringify(entry)) as ToolEntry;
}

export const nextKey = (rows: { key: number }[]): number => Math.max(-1, ...rows.map(({ key }) => key)) + 1;

const isSame = (one: unknown, other: unknown): boolean =>
  JSON.stringify(one, withoutKeys) === JSON.stringify(other, withoutKeys);

const withoutKeys = (name: string, value: unknown): unknown =>
  ["key", "form", "unnamed"].includes(name) ? undefined : value;

/** What the author has not touched since `base` takes its value from `latest`. */
export function caughtUp<Form extends object>(mine: Form, base: Form, latest: Form): Form {
  const names = Object.keys({ ...mine, ...latest }) as (keyof Form)[];
  return Object.fromEntries(
    names.map((name) => [name, isSame(mine[name], base[name]) ? latest[name] : mine[name]]),
  ) as Form;
}

/** Rows go one by one, so that a rule which someone else added, changed or removed meanwhile is not put back. */
function rowsCaughtUp<Row extends { key: number }>(
  mine: Row[],
  base: Row[],
  latest: Row[],
  idOf: (row: Row) => string,
): Row[] {
  if (isSame(mine, base)) return latest;
  const like = (row: Row, rows: Row[]): Row | undefined => rows.find((other) => idOf(other) === idOf(row));
  const rows = mine.flatMap((row) => {
    const theirs = like(row, latest);
    if (!isSame(row, like(row, base))) return row;
    return theirs ? { ...theirs, key: row.key } : [];
  });
  for (const [place, row] of latest.entries()) {
    if (like(row, base) || like(row, rows)) continue;
    const before = latest.slice(0, place).findLast((one) => like(one, rows));
    rows.splice(before ? rows.indexOf(like(before, rows) as Row) + 1 : 0, 0, { ...row, key: nextKey(rows) });
  }
  return rows;
}

/** Two people who each add a rule may give it the same name. Both are meant, so mine takes another. */
function namedApart(mine: RuleRow[], base: RuleRow[], latest: RuleRow[]): RuleRow[] {
  const added = latest.filter(({ id }) => !base.some((old) => old.id === id));
  const taken = [...mine, ...latest].map(({ id }) => id);
  return mine.map((rule) =>
    added.some((other) => other.id === rule.id && !isSame(other, rule))
      ? { ...rule, id: freeName(rule.id, taken) }
      : rule,
  );
}

export const draftCaughtUp = (mine: Draft, base: Draft, latest: Draft): Draft => ({
  ...caughtUp(mine, base, latest),
  rules: rowsCaughtUp(namedApart(mine.rules, base.rules, latest.rules), base.rules, latest.rules, ({ id }) => id),
  facts: rowsCaughtUp(mine.facts, base.facts, latest.facts, ({ name }) => name),
  fields: rowsCaughtUp(mine.fields, base.fields, latest.fields, ({ path }) => path),
});
