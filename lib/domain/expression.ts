import type { ASTNode, Environment } from "@marcbachmann/cel-js";
import { LRUCache } from "lru-cache";
import type { Json } from "@/sdk/src/contract";
import { library } from "./cel/functions";
import { checkEvaluable, ExpressionError, pathOf, type Read, readsOf } from "./cel/inspect";
import { compile } from "./cel/program";
import { type OnRead, type Payload, Run, type Scope, Unevaluable } from "./cel/values";

export { ExpressionError } from "./cel/inspect";
export { ABSENT_BY_PEEKING, type Group, type OnRead, type Payload, type Scope } from "./cel/values";

export interface Call {
  input?: Json;
  output?: Json;
}

export interface Outcome {
  /** Undefined if it cannot be evaluated. */
  value?: unknown;
  /** Why not, in words that hold none of the call's data. */
  failure?: { kind: Unevaluable["kind"]; why: string };
  /** It used a masked value for more than equality with another field. */
  peeked: boolean;
  /** What it cost, in steps of the budget. */
  spent: number;
}

export interface Expression {
  /** The paths that it reads, such as `input.amount`. A bare `input` means that it may read any part. */
  reads: string[];
  /** It is nothing but a path. */
  isPath: boolean;
  /** On a call as it is, marks and all. Undefined if it cannot be evaluated. */
  evaluate(call: Call): unknown;
  /** On originals, where what was removed, cut or has expired cannot be evaluated. */
  run(scope: Scope, onRead?: OnRead): Outcome;
  /** For a sentence: a plain path gives the mark of a hidden value, but nothing is worked out from a mark. */
  show(scope: Scope): Outcome;
}

const text = "string";
const SHAPES = {
  call: {
    tool: text,
    operation: text,
    kind: text,
    target: text,
    amount: { minor: "dyn", currency: text },
    customer_id: text,
    tenant_id: text,
    conversation_id: text,
    on_behalf_of: text,
    metadata: "dyn",
  },
  agent: { id: text, version: text, model: text, prompt_version: text },
};

const environment: Environment = library
  .clone()
  .registerVariable("input", "dyn")
  .registerVariable("output", "dyn")
  .registerVariable("call", { schema: SHAPES.call })
  .registerVariable("agent", { schema: SHAPES.agent })
  .registerVariable("now", "google.protobuf.Timestamp")
  .registerVariable("facts", "dyn")
  .registerVariable("totals", "dyn");

/** `has()` is not type-checked, so a slip in it would be false for ever. */
function misnamed(path: string[]): string | undefined {
  const [root, name = ""] = path;
  if (root !== "call" && root !== "agent") return undefined;
  const names = Object.keys(SHAPES[root]);
  return names.includes(name) ? undefined : `reads ${path.join(".")}, but ${root} has only ${names.join(", ")}`;
}

function follow(call: Call, path: string[]): unknown {
  let value: unknown = call;
  for (const name of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, name)) return undefined;
    value = (value as Record<string, unknown>)[name];
  }
  return value;
}

export interface Demands {
  /** It must be able to be true or false. */
  isCondition?: boolean;
  /** Says why a path may not be read here, if it may not. */
  objectTo?(path: string[]): string | undefined;
}

/** Throws an ExpressionError unless the source is well typed. */
export function parseExpression(source: string): Parsed {
  try {
    const program = environment.parse(source);
    const { error, type } = program.check();
    if (error) throw error;
    return { tree: program.ast, type, reads: readsOf(program.ast) };
  } catch (error) {
    const { message, range } = error as Error & Partial<Read>;
    throw new ExpressionError(`is not a valid expression: ${message.split("\n")[0]}`, range);
  }
}

/** What holds for a source wherever it stands. */
interface Parsed {
  tree: ASTNode;
  type?: string;
  reads: Read[];
  /** Made once its reads have been allowed, which is the likelier fault. */
  expression?: Expression;
}

/** Most of a new version's expressions are those of the last. Each is kept only while a catalogue holds it. */
const known = new LRUCache<string, WeakRef<Parsed>>({ max: 50_000 });
const holders = new WeakMap<Expression, Parsed>();

/** Throws an ExpressionError if the source can never be evaluated, or falls short of what is demanded. */
export function compileExpression(source: string, { isCondition, objectTo }: Demands = {}): Expression {
  const parsed = known.get(source)?.deref() ?? parseExpression(source);
  const { tree, type, reads } = parsed;
  if (isCondition && type !== "bool" && type !== "dyn")
    throw new ExpressionError(`gives ${type}, and must give true or false`, tree.range);
  for (const { path, range } of reads) {
    const objection = objectTo?.(path) ?? misnamed(path);
    if (objection) throw new ExpressionError(objection, range);
  }
  if (!parsed.expression) {
    parsed.expression = expressionOf(source, parsed);
    holders.set(parsed.expression, parsed);
    known.set(source, new WeakRef(parsed));
  }
  return parsed.expression;
}

/** The library's messages can quote a value, which may be a masked one. */
const failureOf = (error: unknown): Outcome["failure"] =>
  error instanceof Unevaluable
    ? { kind: error.kind, why: error.message }
    : { kind: "error", why: "a value is not of the type or form that it needs" };

export const asPayload = (value: Json | undefined): Payload => ({ whole: value, shown: value });

function expressionOf(source: string, { tree, reads: found }: Parsed): Expression {
  checkEvaluable(tree);
  const program = compile(tree);
  const reads = found.map(({ path }) => path.join("."));
  const path = pathOf(tree);

  function outcomeOf(run: Run): Outcome {
    try {
      const value = run.plain(program(run));
      return { value, peeked: run.peeked, spent: run.spent };
    } catch (error) {
      return { failure: failureOf(error), peeked: run.peeked, spent: run.spent };
    }
  }
  const roots = (["input", "output"] as const).filter((root) => reads.some((read) => read.startsWith(root)));
  function evaluate(call: Call): unknown {
    if (roots.length > 0 && roots.every((root) => call[root] === undefined)) return undefined;
    const scope = { input: asPayload(call.input ?? null), output: asPayload(call.output ?? null) };
    return outcomeOf(new Run(scope, false)).value;
  }
  return {
    reads,
    isPath: path !== undefined,
    // Most expressions are only a path, and run for every event.
    evaluate: path && /^[\w.]+$/.test(source) ? (call) => follow(call, path) : evaluate,
    run: (scope, onRead) => outcomeOf(new Run(scope, true, onRead)),
    show: (scope) => outcomeOf(new Run(scope, !/^[\w.]+(?:\[[^\]]+\][\w.]*)*$/.test(source))),
  };
}
