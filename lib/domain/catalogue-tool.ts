import type { Money, Result } from "@/sdk/src/contract";
import type { Redacted } from "@/sdk/src/redact/index";
import type { FactEntry, ToolEntry, ToolRule } from "./catalogue-schema";
import { asPayload, type Call, compileExpression, type Expression, type ExpressionError } from "./expression";
import { UNIT_NAME } from "./money";
import { countingOf, moneyIn } from "./money-fields";
import { hasFailedStatus, resultOfError } from "./results";
import { compileTemplate, type Template } from "./template";
import { listed, toolName } from "./words";

export type Rule = ToolRule & { test: Expression; says?: Template };
export type Fact = FactEntry & { name: string; test?: Expression };

/** A catalogue entry with its expressions compiled. */
export interface Tool {
  entry: ToolEntry;
  rules: Rule[];
  facts: Fact[];
  /** The ids of the limits whose totals its rules read. */
  totals: string[];
  /** The members of `call` that the entry works out, as opposed to copying a field. */
  computed: string[];
  /** It was stored by an earlier release, and an expression other than a rule's no longer compiles. */
  isFaulty: boolean;
  /** The `volatile` and `credential` paths of the input. */
  unhashed: string[];
  /** Its rules read more than the input, so that one event cannot say what they make of a call. */
  looksBeyondInput: boolean;
  /** The names of the tools that its facts may come from. */
  sources: string[];
  /** Whether any of its expressions reads this path. */
  reads(path: string): boolean;
  /** Its target, customer, amount or success may be known only from the output. */
  learnsFromOutput: boolean;
  /** Whether working out its target, customer or amount would show something of a masked value, or needs a lost one. */
  peeks(call: { input: Redacted; output?: Redacted }): boolean;
  peeksForError(call: { input?: Redacted; output: Redacted }): boolean;
  target(call: Call): string | undefined;
  customer(call: Call): string | undefined;
  reference(call: Call): string | undefined;
  lookup(call: Call): string[];
  amount(call: Call): Money | undefined;
  /** What a call that claims success really came to, if its output meets `error_when`. */
  errorIn(call: Call): Result | undefined;
  consequence(call: Call, target: string | undefined, amount: Money | undefined): string | undefined;
}

export interface Problem {
  /** The keys that lead to it, such as `["rules", 2, "when"]`. */
  path: (string | number)[];
  message: string;
  /** The part of the expression that is at fault. */
  range?: { start: number; end: number };
}

/** The rest of the catalogue, as far as one entry may name it. */
export interface Surroundings {
  entriesNamed(name: string): ToolEntry[];
  /** The ids of the limits that cover an entry. */
  limitsOn(entry: ToolEntry): string[];
}

function asText(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  return typeof value === "number" || typeof value === "bigint" ? String(value) : undefined;
}

const isCode = (text: string): boolean => /^[a-z]{3}$/i.test(text) || UNIT_NAME.test(text);

const isWithin = (path: string, parent: string): boolean => `${path}.`.startsWith(`${parent}.`);
const overlaps = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);

const pathsWith = ({ fields = {} }: ToolEntry, ...rules: string[]): string[] =>
  Object.keys(fields).filter((path) => rules.includes(fields[path] as string));

const unhashedIn = (entry: ToolEntry): string[] =>
  pathsWith(entry, "volatile", "credential").filter((path) => path.startsWith("input."));

/** What each kind of expression may read. One that is `bound` decides, or is shown to an approver. */
const PLACES = {
  rule: { sees: ["input", "call", "agent", "now", "facts", "totals"], bound: true },
  where: { sees: ["input", "output"], bound: true },
  bound: { sees: ["input", "output"], bound: true },
  consequence: { sees: ["input"], bound: true },
  free: { sees: ["input", "output"], bound: false },
};
type Place = keyof typeof PLACES;

function objectionToFact(entry: ToolEntry, around: Surroundings, [, name, ...rest]: string[]): string | undefined {
  const names = Object.keys(entry.facts ?? {});
  if (name === undefined || !names.includes(name))
    return names.length > 0 ? `but its facts are ${listed(names)}` : "but the tool has no facts";
  const sources = entry.facts?.[name]?.from.flatMap(around.entriesNamed) ?? [];
  const isRemoved = (source: ToolEntry): boolean =>
    pathsWith(source, "drop", "credential").some((path) => isWithin(["output", ...rest].join("."), path));
  return sources.length > 0 && sources.every(isRemoved) ? "which is never stored" : undefined;
}

function objectionToTotal(entry: ToolEntry, around: Surroundings, [, id, ...rest]: string[]): string | undefined {
  if (!around.limitsOn(entry).includes(id ?? "")) return "but no limit with that id covers this tool";
  return ["", "count", "amount"].includes(rest.join(".")) ? undefined : "but a total has two numbers, count and amount";
}

/** Why an expression of this entry may not read a path, if it may not. */
function objection(entry: ToolEntry, around: Surroundings, place: Place, path: string[]): string | undefined {
  const [root = "", member] = path;
  const { sees, bound } = PLACES[place];
  const name = path.join(".");
  const loose = bound && unhashedIn(entry).find((one) => overlaps(one, name));
  if (loose) return `reads ${loose}, which the hash leaves out, so it could change after approval`;
  if (root === "output" && !sees.includes(root)) return "reads output, but runs before the call";
  if (!sees.includes(root)) return `reads ${root}, but sees only ${listed(sees)}`;
  let why: string | undefined;
  if (root === "facts") why = objectionToFact(entry, around, path);
  if (root === "totals") why = objectionToTotal(entry, around, path);
  if (root === "call" && member === "amount" && !["minor", "currency", undefined].includes(path[2]))
    why = "but an amount has only minor and currency";
  return why && `reads ${name}, ${why}`;
}

const NEVER: Expression = {
  reads: [],
  isPath: true,
  evaluate: () => undefined,
  run: () => ({
    failure: { kind: "error", why: "it has a fault, which the Tools page shows" },
    peeked: false,
    spent: 0,
  }),
  show: () => ({ peeked: false, spent: 0 }),
};

/** An expression that has a problem can never be evaluated. */
export function compileTool(entry: ToolEntry, around: Surroundings, problems: Problem[]): Tool {
  const read: string[] = [];
  let isFaulty = false;
  const complain = (path: Problem["path"], label: string, { message, range }: Partial<ExpressionError>): void => {
    problems.push({ path, message: `${toolName(entry)}: ${label} ${message}`, range });
  };
  const demandsOf = (place: Place) => ({ objectTo: (path: string[]) => objection(entry, around, place, path) });

  function compile(path: Problem["path"], source: string | undefined, place: Place, label = `${path[0]}`): Expression {
    if (source === undefined) return NEVER;
    try {
      const isCondition = place === "rule" || place === "where" || label === "error_when";
      const expression = compileExpression(source, { ...demandsOf(place), isCondition });
      read.push(...expression.reads);
      return expression;
    } catch (error) {
      complain(path, label, error as ExpressionError);
      isFaulty ||= place !== "rule";
      return NEVER;
    }
  }
  function sentence(path: Problem["path"], text: string | undefined, place: Place, label: string) {
    const template = text === undefined ? undefined : compileTemplate(text, demandsOf(place));
    read.push(...(template?.reads ?? []));
    for (const error of template?.errors ?? []) complain(path, label, error);
    return template;
  }

  const facts = Object.entries(entry.facts ?? {}).map(([name, fact]): Fact => {
    const label = `fact "${name}"`;
    for (const source of fact.from.filter((one) => around.entriesNamed(one).length === 0))
      complain(["facts", name, "from"], label, { message: `comes from ${source}, which is not in the catalogue` });
    return {
      ...fact,
      name,
      test: fact.where ? compile(["facts", name, "where"], fact.where, "where", label) : undefined,
    };
  });
  // The outputs that a `where` reads are other tools'.
  read.splice(0, read.length, ...read.filter((path) => isWithin(path, "input")));

  const rules = (entry.rules ?? []).map((rule, at, all): Rule => {
    const label = `rule "${rule.id}"`;
    if (all.findIndex(({ id }) => id === rule.id) !== at)
      complain(["rules", at, "id"], label, { message: "has the id of an earlier rule" });
    return {
      ...rule,
      test: compile(["rules", at, "when"], rule.when, "rule", label),
      says: sentence(["rules", at, "message"], rule.message, "rule", `the message of ${label}`),
    };
  });
  const target = compile(["target"], entry.target, "bound");
  const customer = compile(["customer"], entry.customer, "free");
  const reference = compile(["reference"], entry.reference, "free");
  const lookup = (entry.lookup ?? []).map((source, at) => compile(["lookup", at], source, "free"));
  const errorWhen = compile(["error_when"], entry.error_when, "free");
  // What a read returns may be a record of something else that failed.
  const saysFailure = (call: Call): boolean =>
    entry.error_when ? errorWhen.evaluate(call) === true : entry.kind !== "read" && hasFailedStatus(entry.tool, call);
  const unit = entry.amount?.major === undefined ? "minor" : "major";
  const quantity = compile(["amount", unit], entry.amount?.[unit], "bound");
  const code = entry.amount && (isCode(entry.amount.currency) ? `"${entry.amount.currency}"` : entry.amount.currency);
  const counts = countingOf(entry);
  const currency = compile(["amount", "currency"], code, "bound", "currency");
  const consequence = sentence(["consequence"], entry.consequence, "consequence", "consequence");
  const describers = [target, customer, quantity, currency].filter(({ reads }) => reads.length > 0);

  return {
    entry,
    rules,
    facts,
    totals: around.limitsOn(entry).filter((id) => read.some((path) => isWithin(path, `totals.${id}`))),
    computed: ["amount", ...(target.isPath ? [] : ["target"]), ...(customer.isPath ? [] : ["customer_id"])],
    isFaulty,
    unhashed: unhashedIn(entry),
    looksBeyondInput: rules.some(({ test }) => test.reads.some((path) => !overlaps(path, "input"))),
    sources: [
      ...new Set(
        facts.flatMap(({ from }) => from.flatMap((name) => around.entriesNamed(name)).map(({ tool }) => tool)),
      ),
    ],
    reads: (path) => read.some((one) => overlaps(one, path)),
    learnsFromOutput: [...describers, errorWhen].some(({ reads }) => reads.some((path) => isWithin(path, "output"))),
    peeks: ({ input, output = asPayload(null) }) =>
      describers.some((expression) => {
        const { peeked, failure } = expression.run({ input, output });
        // An id that is only copied is only ever compared.
        const isCopiedId = expression.isPath && (expression === target || expression === customer);
        return failure?.kind === "hidden" || (peeked && !isCopiedId);
      }),
    peeksForError: (call) => errorWhen.run(call).peeked,
    target: (call) => asText(target.evaluate(call)),
    customer: (call) => asText(customer.evaluate(call)),
    reference: (call) => asText(reference.evaluate(call)),
    lookup: (call) => lookup.flatMap((value) => [value.evaluate(call)].flat().flatMap((one) => asText(one) ?? [])),
    amount(call) {
      const named = currency.evaluate(call);
      if (typeof named !== "string" || !isCode(named)) return undefined;
      return moneyIn(quantity.evaluate(call), { currency: named.toUpperCase(), counts });
    },
    errorIn: (call) =>
      call.output !== undefined && saysFailure(call) ? resultOfError(JSON.stringify(call.output)) : undefined,
    consequence: ({ input = null }, shownTarget, amount) =>
      consequence?.fill({ scope: { input: asPayload(input) }, target: shownTarget, amount }),
  };
}
