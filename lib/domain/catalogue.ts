import type { FieldRule, FieldRules, Money, Result } from "@/sdk/src/contract";
import { catalogueSchema, type ToolEntry, type ToolRule } from "./catalogue-schema";
import { type Call, compileExpression, type Expression } from "./expression";
import { formatMoney, toMinor } from "./money";
import { resultOfError } from "./results";
import { toolName } from "./words";

export type { ToolEntry, ToolRule };

/** A catalogue entry with its expressions compiled. */
export interface Tool {
  entry: ToolEntry;
  rules: (ToolRule & { test: Expression })[];
  /** The `volatile` and `credential` paths of the input. */
  unhashed: string[];
  /** Whether any of its expressions reads this path. */
  reads(path: string): boolean;
  target(call: Call): string | undefined;
  customer(call: Call): string | undefined;
  reference(call: Call): string | undefined;
  lookup(call: Call): string[];
  amount(call: Call): Money | undefined;
  /** What a call that claims success really came to, if its output meets `error_when`. */
  errorIn(call: Call): Result | undefined;
  consequence(call: Call, target: string | undefined, amount: Money | undefined): string | undefined;
}

export interface Catalogue {
  version: number;
  entries: ToolEntry[];
  find(tool: string, operation?: string): Tool | undefined;
  /** Tools that are listed only by operation, each with the rules that hide a field in any of those. */
  byOperationOnly: ReadonlyMap<string, FieldRules>;
}

const PLACEHOLDER = /\{(amount|target|input\.[^{}]+)\}/g;

function asText(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  return typeof value === "number" || typeof value === "bigint" ? String(value) : undefined;
}

function asMoney(value: unknown, unit: "minor" | "major", currency: unknown): Money | undefined {
  if (typeof currency !== "string" || !/^[a-z]{3}$/i.test(currency)) return undefined;
  // Sums of binary fractions leave dust, as in 0.1 + 0.2, far below any currency's smallest unit.
  const text = typeof value === "number" ? value.toFixed(6) : asText(value);
  const minor = text === undefined ? undefined : toMinor(text, unit === "major" ? currency : "JPY");
  return minor === undefined ? undefined : { minor, currency: currency.toUpperCase() };
}

const overlaps = (a: string, b: string): boolean => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);

/** A placeholder is a plain path, whose names may hold what CEL's may not, such as a hyphen. */
const placeholderSource = (path: string): string =>
  path.replace(/\.([^.]+)/g, (_, name: string) => {
    if (/^[a-z_]\w*$/i.test(name)) return `.${name}`;
    return /^\d+$/.test(name) ? `[${name}]` : `[${JSON.stringify(name)}]`;
  });

function display(value: unknown): string {
  if (value === undefined || value === null) return "(not given)";
  if (typeof value !== "object") return String(value);
  return JSON.stringify(value, (_, part) => {
    if (typeof part === "bigint") return Number(part);
    return part instanceof Map ? Object.fromEntries(part) : part;
  });
}

function compileTool(entry: ToolEntry, problems: string[]): Tool {
  const unhashed = Object.entries(entry.fields ?? {})
    .filter(([path, rule]) => path.startsWith("input.") && (rule === "volatile" || rule === "credential"))
    .map(([path]) => path);
  const read: string[] = [];
  const complain = (where: string, problem: string): void => {
    problems.push(`${toolName(entry)}: ${where} ${problem}`);
  };

  function compile(where: string, source: string | undefined, { bound = false } = {}): Expression {
    const nothing: Expression = { reads: [], evaluate: () => undefined };
    if (source === undefined) return nothing;
    try {
      const expression = compileExpression(source);
      read.push(...expression.reads);
      const loose = bound && unhashed.find((path) => expression.reads.some((one) => overlaps(one, path)));
      if (loose) complain(where, `reads ${loose}, which the hash leaves out, so it could change after approval`);
      return expression;
    } catch (error) {
      complain(where, `is not a valid expression: ${(error as Error).message.split("\n")[0]}`);
      return nothing;
    }
  }

  const rules = (entry.rules ?? []).map((rule, index, all) => {
    const where = `rule "${rule.id}"`;
    const test = compile(where, rule.when, { bound: true });
    if (test.reads.some((one) => overlaps(one, "output"))) complain(where, "reads output, but runs before the call");
    if (all.findIndex(({ id }) => id === rule.id) !== index) complain(where, "has the id of an earlier rule");
    return { ...rule, test };
  });
  const target = compile("target", entry.target, { bound: true });
  const customer = compile("customer", entry.customer);
  const reference = compile("reference", entry.reference);
  const lookup = (entry.lookup ?? []).map((source) => compile("lookup", source));
  const errorWhen = compile("error_when", entry.error_when);
  const unit = entry.amount?.major === undefined ? "minor" : "major";
  const quantity = compile("amount", entry.amount?.[unit], { bound: true });
  const code = entry.amount?.currency.replace(/^[a-z]{3}$/i, '"$&"');
  const currency = compile("currency", code, { bound: true });
  const placeholders = new Map(
    [...(entry.consequence ?? "").matchAll(PLACEHOLDER)]
      .map(([, name = ""]) => name)
      .filter((name) => name.startsWith("input."))
      .map((name) => [name, compile("consequence", placeholderSource(name), { bound: true })]),
  );

  return {
    entry,
    rules,
    unhashed,
    reads: (path) => read.some((one) => overlaps(one, path)),
    target: (call) => asText(target.evaluate(call)),
    customer: (call) => asText(customer.evaluate(call)),
    reference: (call) => asText(reference.evaluate(call)),
    lookup: (call) => lookup.flatMap((value) => [value.evaluate(call)].flat().flatMap((one) => asText(one) ?? [])),
    amount: (call) => entry.amount && asMoney(quantity.evaluate(call), unit, currency.evaluate(call)),
    errorIn: (call) =>
      call.output !== undefined && errorWhen.evaluate(call) === true
        ? resultOfError(JSON.stringify(call.output))
        : undefined,
    consequence: (call, shownTarget, amount) =>
      entry.consequence?.replace(PLACEHOLDER, (_, name: string) => {
        if (name === "amount") return amount ? formatMoney(amount) : "an unknown amount";
        return display(name === "target" ? shownTarget : placeholders.get(name)?.evaluate(call));
      }),
  };
}

const slot = (tool: string, operation = ""): string => `${tool}\n${operation}`;

function byOperationOnly(entries: ToolEntry[]): Map<string, FieldRules> {
  const hiding = new Map<string, Record<string, FieldRule>>();
  for (const rule of ["mask", "drop", "credential"] as const) {
    for (const { tool, fields = {} } of entries) {
      const paths = Object.keys(fields).filter((path) => fields[path] === rule);
      hiding.set(tool, { ...hiding.get(tool), ...Object.fromEntries(paths.map((path) => [path, rule])) });
    }
  }
  for (const { tool, operation } of entries) if (operation === undefined) hiding.delete(tool);
  return hiding;
}

/** Gives the catalogue, or every reason to refuse it. */
export function compileCatalogue(source: unknown, version = 0): { catalogue: Catalogue } | { problems: string[] } {
  const parsed = catalogueSchema.safeParse(source);
  if (!parsed.success) {
    return { problems: parsed.error.issues.map(({ path, message }) => `${path.join(".") || "catalogue"}: ${message}`) };
  }
  const problems: string[] = [];
  const tools = new Map<string, Tool>();
  for (const entry of parsed.data.tools) {
    if (tools.has(slot(entry.tool, entry.operation))) problems.push(`${toolName(entry)}: is listed twice`);
    tools.set(slot(entry.tool, entry.operation), compileTool(entry, problems));
  }
  if (problems.length > 0) return { problems };
  const find: Catalogue["find"] = (tool, operation) => tools.get(slot(tool, operation)) ?? tools.get(slot(tool));
  return {
    catalogue: { version, entries: parsed.data.tools, find, byOperationOnly: byOperationOnly(parsed.data.tools) },
  };
}

export const EMPTY_CATALOGUE: Catalogue = {
  version: 0,
  entries: [],
  find: () => undefined,
  byOperationOnly: new Map(),
};
