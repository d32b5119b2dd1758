import { type ASTNode, Environment } from "@marcbachmann/cel-js";
import type { Json } from "@/sdk/src/contract";

export interface Call {
  input?: Json;
  output?: Json;
}

export interface Expression {
  /** The paths that it reads, such as `input.amount`. A bare `input` means that it may read any part. */
  reads: string[];
  /** Undefined if it cannot be evaluated on this call. */
  evaluate(call: Call): unknown;
}

const environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
  .registerVariable("input", "dyn")
  .registerVariable("output", "dyn");

// JSON's numbers are doubles, which CEL will not mix with a literal such as 100. As integers, 2099 / 100 would be 20.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};
for (const [sign, apply] of Object.entries(ARITHMETIC)) {
  const signatures = [`double ${sign} int`, `int ${sign} double`, ...(sign === "%" ? ["double % double"] : [])];
  for (const signature of signatures)
    environment.registerOperator(`${signature}: double`, (a, b) => apply(Number(a), Number(b)));
}

function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return node.args === "input" || node.args === "output" ? [node.args] : undefined;
  let member: unknown;
  if (node.op === "." || node.op === ".?") member = node.args[1];
  else if ((node.op === "[]" || node.op === "[?]") && node.args[1].op === "value") member = node.args[1].args;
  if (typeof member !== "string") return undefined;
  const parent = pathOf((node.args as [ASTNode, unknown])[0]);
  return parent && [...parent, member];
}

function pathsIn(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(pathsIn);
  if (typeof part !== "object" || part === null || !("op" in part)) return [];
  const node = part as ASTNode;
  const path = pathOf(node);
  return path ? [path.join(".")] : pathsIn(node.args);
}

/** Maps, so that no name in a payload can be mistaken for a property of objects. */
function toCel(value: Json | undefined): unknown {
  if (Array.isArray(value)) return value.map(toCel);
  if (typeof value !== "object" || value === null) return value;
  return new Map(Object.entries(value).map(([name, member]) => [name, toCel(member)]));
}

function follow(call: Call, path: string[]): unknown {
  let value: unknown = call;
  for (const name of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, name)) return undefined;
    value = (value as Record<string, unknown>)[name];
  }
  return value;
}

/** Throws, with CEL's own message, if the source is not a well-typed expression. */
export function compileExpression(source: string): Expression {
  const program = environment.parse(source);
  const { error } = program.check();
  if (error) throw error;
  const reads = pathsIn(program.ast);

  // Most expressions are only a path, and run for every event.
  const path = /^[\w.]+$/.test(source) ? pathOf(program.ast) : undefined;
  if (path) return { reads, evaluate: (call) => follow(call, path) };

  const roots = (["input", "output"] as const).filter((root) => reads.some((read) => read.startsWith(root)));
  return {
    reads,
    evaluate(call) {
      if (roots.length > 0 && roots.every((root) => call[root] === undefined)) return undefined;
      try {
        return program(Object.fromEntries(roots.map((root) => [root, toCel(call[root] ?? null)])));
      } catch {
        return undefined;
      }
    },
  };
}
