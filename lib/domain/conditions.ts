import { type ASTNode, Environment } from "@marcbachmann/cel-js";

// The part of CEL that a form can write and read back: a few comparisons, all or any of which must hold.

export const COMPARISONS = ["==", "!=", ">", ">=", "<", "<="] as const;
export const TEXT_TESTS = ["contains", "startsWith", "endsWith"] as const;

export type Literal = string | number | boolean;

export type Condition = {
  /** CEL for one value, such as `facts.order.status` or `size(input.items)`. */
  field: string;
} & (
  | { test: (typeof COMPARISONS | typeof TEXT_TESTS)[number]; value: Literal; other?: undefined }
  | { test: (typeof COMPARISONS)[number]; other: string; value?: undefined }
  | { test: "in" | "not in"; value: Literal[]; other?: undefined }
  | { test: "has" | "lacks"; value?: undefined; other?: undefined }
);

export interface Conditions {
  /** The rule matches when they do not hold. */
  unless: boolean;
  joiner: "&&" | "||";
  parts: Condition[];
}

const isOneOf = <Name extends string>(names: readonly Name[], name: string): name is Name =>
  (names as readonly string[]).includes(name);

const NOT_A_NAME =
  /^(?:in|true|false|null|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

/** CEL for a path, such as `input.items[0]["gift-note"]`. */
export const pathSource = ([root, ...names]: readonly (string | number)[]): string =>
  root +
  names
    .map((name) =>
      /^[a-z_]\w*$/i.test(`${name}`) && !NOT_A_NAME.test(`${name}`) ? `.${name}` : `[${JSON.stringify(name)}]`,
    )
    .join("");

function literalOf(node: ASTNode): Literal | undefined {
  if (node.op === "-_") {
    const number = literalOf(node.args);
    return typeof number === "number" ? -number : undefined;
  }
  if (node.op !== "value") return undefined;
  if (typeof node.args === "bigint") return Number.isSafeInteger(Number(node.args)) ? Number(node.args) : undefined;
  return ["string", "number", "boolean"].includes(typeof node.args) ? (node.args as Literal) : undefined;
}

function pathOf(node: ASTNode): (string | number)[] | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== "." && node.op !== "[]") return undefined;
  const parent = pathOf(node.args[0]);
  const name = node.op === "." ? node.args[1] : literalOf(node.args[1]);
  return parent && name !== undefined && typeof name !== "boolean" ? [...parent, name] : undefined;
}

function fieldOf(node: ASTNode): string | undefined {
  const path = pathOf(node);
  if (path) return pathSource(path);
  if (node.op === "call" && node.args[0] === "size") {
    const inner = node.args[1][0] && pathOf(node.args[1][0]);
    return inner && `size(${pathSource(inner)})`;
  }
  if (node.op !== "rcall" || fieldOf(node.args[1]) !== "now" || node.args[0] !== "getHours") return undefined;
  const [zone] = node.args[2];
  return zone && literalOf(zone) === undefined
    ? undefined
    : `now.getHours(${zone ? JSON.stringify(literalOf(zone)) : ""})`;
}

function conditionOf(node: ASTNode): Condition | undefined {
  if (node.op === "!_") {
    const inner = conditionOf(node.args);
    if (inner?.test === "has") return { ...inner, test: "lacks" };
    return inner?.test === "in" ? { ...inner, test: "not in" } : undefined;
  }
  if (node.op === "call" && node.args[0] === "has") {
    const field = node.args[1][0] && fieldOf(node.args[1][0]);
    return field ? { field, test: "has" } : undefined;
  }
  if (node.op === "rcall") {
    const [test, receiver, [argument]] = node.args;
    const [field, value] = [fieldOf(receiver), argument && literalOf(argument)];
    return field && isOneOf(TEXT_TESTS, test) && typeof value === "string" ? { field, test, value } : undefined;
  }
  if (node.op !== "in" && !isOneOf(COMPARISONS, node.op)) return undefined;
  const [left, right] = node.args as [ASTNode, ASTNode];
  const field = fieldOf(left);
  if (!field) return undefined;
  if (node.op === "in") {
    const values = right.op === "list" ? right.args.map(literalOf) : [undefined];
    return values.every((value) => value !== undefined) ? { field, test: "in", value: values } : undefined;
  }
  const test = node.op as (typeof COMPARISONS)[number];
  const [value, other] = [literalOf(right), fieldOf(right)];
  if (value !== undefined) return { field, test, value };
  return other ? { field, test, other } : undefined;
}

function conditionsIn(node: ASTNode, unless: boolean): Conditions | undefined {
  const joiner = node.op === "||" ? "||" : "&&";
  const flatten = (part: ASTNode): ASTNode[] => (part.op === joiner ? part.args.flatMap(flatten) : [part]);
  const parts = flatten(node).map(conditionOf);
  return parts.every((part) => part !== undefined) ? { unless, joiner, parts } : undefined;
}

const parser = new Environment({ enableOptionalTypes: true, unlistedVariablesAreDyn: true });

/** Undefined for an expression that only CEL can say. */
export function readConditions(source: string): Conditions | undefined {
  try {
    const { ast } = parser.parse(source);
    return conditionsIn(ast, false) ?? (ast.op === "!_" ? conditionsIn(ast.args, true) : undefined);
  } catch {
    return undefined;
  }
}

function sourceOf({ field, test, value, other }: Condition): string {
  if (test === "has" || test === "lacks") return `${test === "has" ? "" : "!"}has(${field})`;
  const operand =
    other ?? (Array.isArray(value) ? `[${value.map((one) => JSON.stringify(one)).join(", ")}]` : JSON.stringify(value));
  if (isOneOf(TEXT_TESTS, test)) return `${field}.${test}(${operand})`;
  return test === "not in" ? `!(${field} in ${operand})` : `${field} ${test} ${operand}`;
}

export function writeConditions({ unless, joiner, parts }: Conditions): string {
  const source = parts.map(sourceOf).join(` ${joiner} `);
  return unless ? `!(${source})` : source;
}
