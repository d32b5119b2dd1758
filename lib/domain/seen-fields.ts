import type { Json } from "@/sdk/src/contract";
import { isJsonObject, parseStructure } from "@/sdk/src/json";
import { markedClasses } from "@/sdk/src/redact/index";
import { type Literal, pathSource } from "./conditions";

// What real calls hold, so that a rule can be written by choosing. It is given only what screens show.

export interface SeenField {
  path: (string | number)[];
  type: "text" | "number" | "boolean" | "list";
  /** A few of its values, the commonest first. None of them is masked. */
  examples: Literal[];
}

/** A tool that was called before this one, as a fact that could be made of it. */
export interface SeenSource {
  from: string;
  name: string;
  /** What ties its result to the present call, if the calls show that. */
  where?: string;
  fields: SeenField[];
}

export interface Seen {
  input: SeenField[];
  sources: SeenSource[];
}

export interface Sample {
  input: Json;
  earlier: { from: string; output: Json }[];
}

const MOST_FIELDS = 60;
const MOST_EXAMPLES = 8;
const MOST_SOURCES = 8;
const DEEPEST = 3;

type Leaf = [path: string[], value: Json];

function leavesOf(value: Json, path: string[] = []): Leaf[] {
  if (!isJsonObject(value)) return path.length > 0 && value !== null ? [[path, value]] : [];
  if (path.length >= DEEPEST) return [];
  return Object.entries(value)
    .slice(0, MOST_FIELDS)
    .flatMap(([name, member]) => (markedClasses(name).length > 0 ? [] : leavesOf(member, [...path, name])));
}

export function commonestFirst<Item>(items: Item[]): [Item, number][] {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const isReadable = (value: Json): value is Literal =>
  typeof value !== "object" && `${value}`.length <= 80 && markedClasses(value).length === 0;

function fieldsIn(payloads: Json[]): SeenField[] {
  const byPath = new Map<string, { path: string[]; values: Json[] }>();
  for (const [path, value] of payloads.flatMap((payload) => leavesOf(payload))) {
    const field = byPath.get(path.join("\n")) ?? { path, values: [] };
    byPath.set(path.join("\n"), field);
    field.values.push(value);
  }
  // The keys of a map, such as a customer's cards by their ids, each turn up only once or twice.
  const isUsual = ({ path, values }: { path: string[]; values: Json[] }): boolean =>
    path.length === 1 || values.length * 3 > payloads.length;
  return [...byPath.values()]
    .filter(isUsual)
    .sort((a, b) => a.path.length - b.path.length)
    .slice(0, MOST_FIELDS)
    .map(({ path, values }) => {
      const type = Array.isArray(values[0]) ? "list" : typeof values[0];
      const examples = commonestFirst(values.filter(isReadable)).slice(0, MOST_EXAMPLES);
      return {
        path,
        type: type === "string" ? "text" : (type as SeenField["type"]),
        examples: examples.map(([one]) => one),
      };
    });
}

const NAMES_AN_ID = /(?:^|_)(?:id|number|username|login|key)$|[a-z]Id$/;
const NAMES_NOTHING = /^(?:get|read|fetch|find|look|up|lookup|retrieve|show|describe|search|list|details?|info|by|id)$/;

/** `orders.get` gives an order, and `get_reservation_details` a reservation. */
function factName(from: string): string {
  const words = from
    .replace(/^.*__/, "")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
  const noun = words.findLast((word) => /^[a-z]/.test(word) && !NAMES_NOTHING.test(word)) ?? "result";
  return noun.replace(/ies$/, "y").replace(/([^su])s$/, "$1");
}

/** Every id that the result and the call agree on, as long as one result mostly agrees on them all. */
function linkOf(from: string, samples: Sample[]): string | undefined {
  const links = samples.flatMap(({ input, earlier }) => {
    const ids = leavesOf(input).filter(([path, value]) => NAMES_AN_ID.test(path.at(-1) ?? "") && isReadable(value));
    const tests = earlier
      .filter((call) => call.from === from)
      .map(({ output }) => {
        const leaves = leavesOf(output);
        return ids.flatMap(([own, id]) => {
          const [path] = leaves.filter(([, value]) => value === id).sort(([a], [b]) => a.length - b.length)[0] ?? [];
          return path?.length === 1 ? `${pathSource(["output", ...path])} == ${pathSource(["input", ...own])}` : [];
        });
      });
    const [most] = tests.sort((a, b) => b.length - a.length);
    return most?.length ? most.join(" && ") : [];
  });
  return commonestFirst(links)[0]?.[0];
}

export function fieldsSeenIn(given: Sample[]): Seen {
  const structured = (value: Json): Json => (typeof value === "string" && parseStructure(value)) || value;
  const samples = given.map((sample) => ({
    ...sample,
    earlier: sample.earlier.map(({ from, output }) => ({ from, output: structured(output) })),
  }));
  const calls = samples.flatMap(({ earlier }) => earlier);
  const sources: SeenSource[] = [];
  for (const [from] of commonestFirst(calls.map((call) => call.from))) {
    const fields = fieldsIn(calls.flatMap((call) => (call.from === from ? [call.output] : [])));
    if (fields.length === 0 || sources.length === MOST_SOURCES) continue;
    const name = factName(from);
    const isTaken = sources.some((source) => source.name === name);
    sources.push({ from, name: isTaken ? `${name}${sources.length + 1}` : name, where: linkOf(from, samples), fields });
  }
  const input = fieldsIn(samples.map((sample) => sample.input));
  return { input, sources };
}
