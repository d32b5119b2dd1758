import type { ASTNode } from "@marcbachmann/cel-js";
import { library, patternOf, READS_A_CLOCK, zoneOf } from "./functions";
import { compile } from "./program";
import { Run } from "./values";

/** Why an expression is refused, and where in its text. */
export class ExpressionError extends Error {
  constructor(
    message: string,
    readonly range?: { start: number; end: number },
  ) {
    super(message);
  }
}

export interface Read {
  /** From the variable, as far as the expression spells it out. */
  path: string[];
  range: { start: number; end: number };
}

function childrenOf(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(childrenOf);
  return typeof part === "object" && part !== null && "op" in part ? [part as ASTNode] : [];
}

/** The names from a variable down to this node, if it is nothing but a path. */
export function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return [node.args];
  let member: unknown;
  if (node.op === "." || node.op === ".?") member = node.args[1];
  else if ((node.op === "[]" || node.op === "[?]") && node.args[1].op === "value") member = node.args[1].args;
  if (typeof member !== "string") return undefined;
  const parent = pathOf((node.args as [ASTNode, unknown])[0]);
  return parent && [...parent, member];
}

const BINDS = /^(?:all|exists|exists_one|filter|map|bind)$/;

/** The paths that a tree reads from variables that it does not bind itself. */
export function readsOf(node: ASTNode): Read[] {
  const path = pathOf(node);
  if (path) return library.hasVariable(path[0] as string) ? [] : [{ path, range: node.range }];
  if (node.op !== "rcall" || !BINDS.test(node.args[0])) return childrenOf(node.args).flatMap(readsOf);
  const [name, receiver, [bound, ...parts]] = node.args;
  const outside = name === "bind" ? parts.splice(0, 1) : [receiver];
  return [...outside.flatMap(readsOf), ...parts.flatMap(readsOf).filter((read) => read.path[0] !== bound?.args)];
}

const RECEIVERS = ["''", "b''", "[]", "['']", "{}", "timestamp(0)", "duration('0s')", "optional.of(dyn(1))"];

/** The type checker lets any method pass on a value of unknown type, even with arguments that none could take. */
function checkMethod({ args: [name, receiver, args] }: Extract<ASTNode, { op: "rcall" }>): void {
  if (args.length === 0 || args.some((arg) => arg.op !== "value") || readsOf(receiver).length === 0) return;
  const written = args.map((arg) => arg.input.slice(arg.start, arg.end)).join(", ");
  if (!RECEIVERS.some((sample) => library.check(`${sample}.${name}(${written})`).valid))
    throw new Error(`${name} cannot take (${written})`);
  if (READS_A_CLOCK.test(name)) zoneOf(args[0]?.args);
}

/** Throws if some part fails whatever the call, such as a pattern that RE2 does not take, or `timestamp("soon")`. */
export function checkEvaluable(node: ASTNode): void {
  try {
    const pattern = node.op === "rcall" && node.args[0] === "matches" ? node.args[2][0]?.args : undefined;
    if (typeof pattern === "string") patternOf(pattern);
    if (readsOf(node).length === 0) return void compile(node)(new Run({}, false));
    if (node.op === "rcall") checkMethod(node);
  } catch (error) {
    throw new ExpressionError(`can never be evaluated: ${(error as Error).message.split("\n")[0]}`, node.range);
  }
  for (const child of childrenOf(node.args)) checkEvaluable(child);
}
