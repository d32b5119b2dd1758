import { Environment, type ParseResult } from "@marcbachmann/cel-js";
import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { formatMoney } from "../money";
import { findZone, type Zone } from "../zones";
import { CHARACTERS_A_STEP, type Run, Unevaluable } from "./values";

/** The CEL library, with our additions and no variables. */
export const library = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
  .registerFunction("list.sum(): dyn", (items: unknown[]) => {
    if (items.some((item) => typeof item !== "number" && typeof item !== "bigint"))
      throw new Error("sum needs numbers");
    return items.reduce<number>((sum, item) => sum + Number(item), 0);
  })
  .registerFunction("list.flatten(): list", (items: unknown[]) => items.flat())
  .registerFunction("money(dyn, string): string", (minor: unknown, currency: string) => {
    if (typeof minor === "string" || !Number.isSafeInteger(Number(minor))) throw new Error("money needs minor units");
    return formatMoney({ minor: Number(minor), currency: currency.toUpperCase() });
  });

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
    library.registerOperator(`${signature}: double`, (a, b) => apply(Number(a), Number(b)));
}

const ARGUMENTS = ["a", "b", "c", "d"];
const withArguments = ARGUMENTS.reduce((known, name) => known.registerVariable(name, "dyn"), library.clone());

/** An operator or function, on values that `Run.plain` has already paid for. */
export type Operation = (run: Run, values: unknown[]) => unknown;

const STEPS_A_CALL = 4;
const programs = new Map<string, ParseResult>();

/** The library's own operation, written over `a`, `b`, `c` and `d`. */
export function libraryOperation(source: string): Operation {
  const program = programs.get(source) ?? withArguments.parse(source);
  programs.set(source, program);
  return (run, [a, b, c, d]) => {
    run.spend(STEPS_A_CALL);
    return program({ a, b, c, d });
  };
}

const LONGEST_PATTERN_IN_DATA = 256;
const patterns = new LRUCache<string, RE2JS>({ max: 200 });

/** Throws unless the text is a pattern of RE2. */
export function patternOf(text: string): RE2JS {
  const pattern = patterns.get(text) ?? RE2JS.compile(text);
  patterns.set(text, pattern);
  return pattern;
}

/** RE2 takes at most a step for each character and instruction. `fixed` is a pattern that the expression spells out. */
export function matches(fixed: RE2JS | undefined): Operation {
  return (run, [text, source]) => {
    if (typeof text !== "string" || typeof source !== "string") throw new Error("matches needs text");
    if (!fixed && source.length > LONGEST_PATTERN_IN_DATA) throw new Unevaluable("budget", "its pattern is too long");
    const pattern = fixed ?? patternOf(source);
    run.spend(pattern.programSize() * (text.length / 16 + (fixed ? 0 : 16)));
    return pattern.test(text);
  };
}

const zones = new LRUCache<string, Zone>({ max: 100 });

export function zoneOf(name: unknown): Zone {
  const zone = zones.get(String(name)) ?? findZone(String(name));
  if (!zone) throw new Error("the time zone must be a name such as Europe/Berlin, or an offset such as +02:00");
  zones.set(String(name), zone);
  return zone;
}

export const READS_A_CLOCK = /^get(?:Date|DayOf\w+|FullYear|Hours|Milliseconds|Minutes|Month|Seconds)$/;

/** The library reads a zone's clock through the machine's own zone, which is slow, and wrong when that one changes. */
function inZone(method: string): Operation {
  const inUtc = libraryOperation(`a.${method}()`);
  return (run, [time, zone]) => {
    if (!(time instanceof Date)) throw new Error(`${method} needs a timestamp`);
    run.spend(200);
    return inUtc(run, [new Date(zoneOf(zone).wallOf(time.getTime()))]);
  };
}

const lengthOf = (value: unknown): number => (typeof value === "string" || Array.isArray(value) ? value.length : 0);

/** The steps of the functions whose work grows faster than their arguments. */
const EXTRA_STEPS: Record<string, (a: number, b: number) => number> = {
  join: (items, separator) => (items * separator) / CHARACTERS_A_STEP,
  lastIndexOf: (text, part) => (text * part) / CHARACTERS_A_STEP,
  split: (text) => text / 4,
  json: (bytes) => bytes / 4,
  duration: (text) => text ** 3 / CHARACTERS_A_STEP,
};

const NO_ZONE = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?)?$/;

/** Records often give a day, or a time with no zone. Both are read as UTC, whatever the machine's zone. */
function asInstant(value: unknown): unknown {
  if (typeof value !== "string" || !NO_ZONE.test(value)) return value;
  return value.includes("T") ? `${value}Z` : `${value}T00:00:00Z`;
}

/** `count` includes the receiver of a method. */
export function functionNamed(name: string, count: number, isMethod: boolean): Operation {
  if (isMethod && count === 2 && READS_A_CLOCK.test(name)) return inZone(name);
  const [first, ...rest] = ARGUMENTS.slice(0, count);
  const call = libraryOperation(isMethod ? `${first}.${name}(${rest})` : `${name}(${[first, ...rest]})`);
  if (name === "timestamp") return (run, values) => call(run, values.map(asInstant));
  const extra = EXTRA_STEPS[name];
  if (!extra) return call;
  return (run, values) => {
    run.spend(extra(values[0] instanceof Uint8Array ? values[0].length : lengthOf(values[0]), lengthOf(values[1])));
    return call(run, values);
  };
}
