import { type ASTNode, Optional } from "@marcbachmann/cel-js";
import { functionNamed, library, libraryOperation, matches, type Operation, patternOf } from "./functions";
import { Field, Members, type Run, Unevaluable, type Value } from "./values";

// The library parses, checks types and does the arithmetic. Walking the tree is done here, because every step must be
// paid for, and every field followed: the card says which were read, and a trial may not see those that are masked.

export type Step = (run: Run) => Value;

/** The variables that macros have bound, each at its place in `Run.locals`. */
type Locals = readonly string[];

const STEPS_AN_ERROR = 100;

/** As CEL specifies, `false && error` is false in either order. Nothing outweighs a spent budget. */
function attempt(step: Step, run: Run): boolean | Error {
  try {
    return truthOf(step(run), run);
  } catch (error) {
    run.spend(STEPS_AN_ERROR);
    if (error instanceof Unevaluable && error.kind === "budget") throw error;
    return error as Error;
  }
}

function truthOf(value: Value, run: Run): boolean {
  const plain = run.plain(value);
  if (typeof plain !== "boolean") throw new Unevaluable("error", "a condition is neither true nor false");
  return plain;
}

/** `decisive` if any of the conditions is; otherwise an error if any failed. */
function anyIs(decisive: boolean, count: number, condition: (at: number) => boolean | Error): boolean {
  let failure: Error | undefined;
  for (let at = 0; at < count; at++) {
    const outcome = condition(at);
    if (outcome === decisive) return decisive;
    if (outcome instanceof Error) failure ??= outcome;
  }
  if (failure) throw failure;
  return !decisive;
}

const textOf = (node: ASTNode): string => node.input.slice(node.start, node.end);

/** The library's lists and maps, such as a parsed JSON text, in the form that `Run` takes. */
function fromLibrary(value: unknown): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(fromLibrary);
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return new Map(Object.entries(value).map(([name, member]) => [name, fromLibrary(member)]));
}

function variable(name: string, locals: Locals): Step {
  const place = locals.lastIndexOf(name);
  if (place >= 0) return (run) => run.locals[place];
  if (library.hasVariable(name)) {
    const constant = fromLibrary(library.evaluate(name));
    return () => constant;
  }
  return (run) => {
    const value = run.scope[name];
    if (value === undefined) throw new Unevaluable("hidden", `${name} is not in the record`);
    if (value instanceof Date) return value;
    return typeof value === "function" ? new Members(name, value) : run.open([name], value);
  };
}

type Access = Extract<ASTNode, { op: "." | ".?" | "[]" | "[?]" }>;

/** Once a chain has an optional link, a missing member is none and no error. With `lenient`, so is this link's. */
function access(node: Access, locals: Locals, lenient = node.op === ".?" || node.op === "[?]"): Step {
  const parentOf = compile(node.args[0], locals);
  const name = node.args[1];
  const keyOf = typeof name === "string" ? () => name : compile(name, locals);
  return (run) => {
    const parent = parentOf(run);
    const isOptional = parent instanceof Optional;
    if (isOptional && !parent.hasValue()) return parent;
    const key = keyOf(run);
    const isSecret = key instanceof Field && key.whole !== key.shown;
    const member = run.member(isOptional ? parent.value() : parent, run.plain(key), isSecret);
    if (lenient || isOptional) return Optional.of(member);
    if (member === undefined) throw new Unevaluable("error", `${textOf(node)} is missing`);
    return member;
  };
}

const isOfFields = (value: Value, run: Run): boolean =>
  value instanceof Field || (Array.isArray(value) && (run.items(value) ?? []).every((item) => isOfFields(item, run)));

const COMPARE: Record<string, (a: string | number, b: string | number) => boolean> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function binary(sign: string, left: Step, right: Step): Step {
  const operation = libraryOperation(`a ${sign} b`);
  const compare = COMPARE[sign];
  const isEquality = sign === "==" || sign === "!=" || sign === "in";
  return (run) => {
    const [one, other] = [left(run), right(run)];
    if (sign === "in" && hasKeys(other)) {
      return run.member(other, run.plain(one), one instanceof Field && one.whole !== one.shown) !== undefined;
    }
    const comparing = isEquality && isOfFields(one, run) && isOfFields(other, run);
    const [a, b] = [run.plain(one, comparing), run.plain(other, comparing)];
    const isSimple = typeof a === typeof b && (typeof a === "string" || typeof a === "number");
    return compare && isSimple ? compare(a, b as typeof a) : operation(run, [a, b]);
  };
}

const isList = (value: Value): boolean => Array.isArray(value instanceof Field ? value.whole : value);

const hasKeys = (value: Value): boolean =>
  value instanceof Map ||
  (value instanceof Field && typeof value.whole === "object" && value.whole !== null && !Array.isArray(value.whole));

function loop(name: string, receiver: Step, [bound, ...parts]: ASTNode[], locals: Locals): Step {
  const place = locals.length;
  const [first, second] = parts.map((part) => compile(part, [...locals, String(bound?.args)])) as [Step, Step?];
  return (run) => {
    const items = run.items(receiver(run));
    if (!items) throw new Unevaluable("error", `${name} needs a list or a map`);
    const on = (item: Value): Run => {
      run.locals[place] = item;
      return run;
    };
    const holds = (item: Value): boolean => truthOf(first(on(item)), run);
    if (name === "filter") return items.filter(holds);
    if (name === "exists_one") return items.filter(holds).length === 1;
    if (name === "map") return (second ? items.filter(holds) : items).map((item) => (second ?? first)(on(item)));
    return anyIs(name === "exists", items.length, (at) => attempt(first, on(items[at])));
  };
}

const LOOPS = new Set(["all", "exists", "exists_one", "filter", "map"]);

function optionalOf(value: Value): Optional {
  if (!(value instanceof Optional)) throw new Unevaluable("error", "an optional value was expected");
  return value;
}

/** What passes fields on as they are, so that using their shape does not count as reading all that they hold. */
function special(name: string, nodes: ASTNode[], locals: Locals): Step | undefined {
  const [subject, ...args] = nodes as [ASTNode, ...ASTNode[]];
  const step = (node: ASTNode | undefined, within = locals): Step => compile(node as ASTNode, within);
  if (LOOPS.has(name)) return loop(name, step(subject), args, locals);
  switch (name) {
    case "has": {
      const member = access(subject as Access, locals, true);
      return (run) => optionalOf(member(run)).hasValue();
    }
    case "bind": {
      const [value, body] = [step(args[1]), step(args[2], [...locals, String(args[0]?.args)])];
      return (run) => {
        run.locals[locals.length] = value(run);
        return body(run);
      };
    }
    case "dyn":
      return step(subject);
    case "size": {
      const [value, ofText] = [step(subject), functionNamed(name, 1, false)];
      return (run) => {
        const sized = value(run);
        const items = run.items(sized);
        return items ? BigInt(items.length) : ofText(run, [run.plain(sized)]);
      };
    }
    case "flatten": {
      const list = step(subject);
      return (run) => {
        const outer = list(run);
        const items = isList(outer) && run.items(outer);
        if (!items) throw new Unevaluable("error", "flatten needs a list");
        return items.flatMap((item) => (isList(item) && run.items(item)) || [item]);
      };
    }
    case "hasValue":
    case "value": {
      const optional = step(subject);
      return (run) => optionalOf(optional(run))[name]();
    }
    case "or":
    case "orValue": {
      const [optional, otherwise] = [step(subject), step(args[0])];
      return (run) => {
        const value = optionalOf(optional(run));
        if (!value.hasValue()) return otherwise(run);
        return name === "or" ? value : value.value();
      };
    }
  }
}

function call(name: string, nodes: ASTNode[], isMethod: boolean, locals: Locals): Step {
  const own = special(name, nodes, locals);
  if (own) return own;
  const pattern = nodes[1]?.op === "value" ? nodes[1].args : undefined;
  const operation =
    name === "matches"
      ? matches(typeof pattern === "string" ? patternOf(pattern) : undefined)
      : functionNamed(name, nodes.length, isMethod);
  return applying(operation, nodes, locals);
}

function applying(operation: Operation, nodes: ASTNode[], locals: Locals): Step {
  const steps = nodes.map((node) => compile(node, locals));
  return (run) => {
    const values = steps.map((step) => run.plain(step(run)));
    return fromLibrary(operation(run, values));
  };
}

function stepOf(node: ASTNode, locals: Locals): Step {
  const step = (part: ASTNode): Step => compile(part, locals);
  switch (node.op) {
    case "value":
      return () => node.args;
    case "id":
      return variable(node.args, locals);
    case ".":
    case ".?":
    case "[]":
    case "[?]":
      return access(node, locals);
    case "call":
      return call(node.args[0], node.args[1], false, locals);
    case "rcall":
      return call(node.args[0], [node.args[1], ...node.args[2]], true, locals);
    case "list": {
      const items = node.args.map(step);
      return (run) => items.map((item) => item(run));
    }
    case "map": {
      const entries = node.args.map(([key, value]) => [step(key), step(value)] as const);
      return (run) => new Map(entries.map(([key, value]) => [String(run.plain(key(run))), value(run)]));
    }
    case "?:": {
      const [condition, yes, no] = node.args.map(step) as [Step, Step, Step];
      return (run) => (truthOf(condition(run), run) ? yes(run) : no(run));
    }
    case "||":
    case "&&": {
      const sides = node.args.map(step);
      return (run) => anyIs(node.op === "||", 2, (at) => attempt(sides[at] as Step, run));
    }
    case "!_": {
      const condition = step(node.args);
      return (run) => !truthOf(condition(run), run);
    }
    case "-_":
      return applying(libraryOperation("-a"), [node.args], locals);
    default:
      return binary(node.op, step(node.args[0]), step(node.args[1]));
  }
}

/** Turns a tree whose types have been checked into a function. */
export function compile(node: ASTNode, locals: Locals = []): Step {
  const step = stepOf(node, locals);
  return (run) => {
    run.spend(1);
    return step(run);
  };
}
