import type { Money } from "@/sdk/src/contract";
import { compileExpression, type Demands, ExpressionError, parseExpression, type Scope } from "./expression";
import { formatMoney } from "./money";

/** What a sentence may say. The scope must hold only what screens show, so that it uncovers nothing. */
export interface Blanks {
  scope: Scope;
  target?: string;
  amount?: Money;
}

export interface Template {
  reads: string[];
  /** Why some of its placeholders cannot be filled. Those stay as they were typed. */
  errors: ExpressionError[];
  fill(blanks: Blanks): string;
}

const PLACEHOLDER = /\{((?:[^{}'"]|'[^']*'|"[^"]*")+|input\.[^{}]+)\}/g;
const NOT_GIVEN = "(not given)";

function display(value: unknown): string {
  if (value === undefined || value === null) return NOT_GIVEN;
  if (value instanceof Date) return value.toISOString();
  if (!Array.isArray(value) && !(value instanceof Map)) return String(value);
  return JSON.stringify(value, (_, part) => {
    if (typeof part === "bigint") return Number(part);
    return part instanceof Map ? Object.fromEntries(part) : part;
  });
}

function isExpression(source: string): boolean {
  try {
    return Boolean(parseExpression(source));
  } catch {
    return false;
  }
}

/** A plain path may hold names that CEL's may not, such as `input.gift-note` or `input.items.0.sku`. */
function sourceOf(written: string): string {
  const isPath = /^(?:input|facts)(?:\.[^.()[\]"+*/<>=&|?!,]+)+$/.test(written);
  if (!isPath || (/\s/.test(written) && isExpression(written))) return written;
  return written.replace(/\.([^.]+)/g, (_, name: string) => {
    if (/^[a-z_]\w*$/i.test(name)) return `.${name}`;
    return /^\d+$/.test(name) ? `[${name}]` : `[${JSON.stringify(name)}]`;
  });
}

/** A sentence in which `{amount}`, `{target}` and any `{expression}` are filled in. */
export function compileTemplate(text: string, demands: Demands): Template {
  const reads: string[] = [];
  const errors: ExpressionError[] = [];
  const fillers = new Map<string, (blanks: Blanks) => string>([
    ["amount", ({ amount }) => (amount ? formatMoney(amount) : "an unknown amount")],
    ["target", ({ target }) => display(target)],
  ]);
  for (const { 0: whole, 1: written = "", index } of text.matchAll(PLACEHOLDER)) {
    if (fillers.has(written)) continue;
    try {
      const expression = compileExpression(sourceOf(written), demands);
      reads.push(...expression.reads);
      fillers.set(written, ({ scope }) => {
        const { value, failure } = expression.show(scope);
        return failure?.kind === "hidden" ? "(hidden)" : display(value);
      });
    } catch (error) {
      const range = { start: index, end: index + whole.length };
      errors.push(new ExpressionError(`has ${whole}, which ${(error as Error).message}`, range));
    }
  }
  return {
    reads,
    errors,
    fill: (blanks) => text.replace(PLACEHOLDER, (whole, written: string) => fillers.get(written)?.(blanks) ?? whole),
  };
}
