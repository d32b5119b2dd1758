import type { CatalogueSource, ToolEntry } from "./catalogue-schema";
import type { Limit } from "./limits/schema";
import { describeLimit } from "./limits/sentences";
import { limitsInForce } from "./limits/terms";
import { describeFact, describeRule, vocabularyOf } from "./rule-sentences";
import { toolName } from "./words";

/** One part of a thing, in words or as JSON. It is undefined on the side where it was not set. */
export interface Difference {
  key: string;
  before?: string;
  after?: string;
}

export interface Change {
  /** A tool's name, or such as `the limit "per-customer"`. */
  name: string;
  change: "added" | "removed" | "changed";
  keys: Difference[];
}

/** A thing's parts by name. `text` is for people, and `value` for telling whether it changed. */
type Parts = Map<string, { value: unknown; text: string }>;

const asJson = (members: object): Parts =>
  new Map(
    Object.entries(members).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, { value, text: JSON.stringify(value) }] as const],
    ),
  );

export const ruleKey = (id: string): string => `rule "${id}"`;

function partsOfEntry(entry: ToolEntry, currencies: readonly string[]): Parts {
  const { tool: _tool, operation: _operation, rules = [], facts = {}, ...rest } = entry;
  const parts = asJson(rest);
  for (const [name, value] of Object.entries(facts)) parts.set(`fact "${name}"`, { value, text: describeFact(value) });
  for (const rule of rules) {
    const says = rule.message ? ` It says: “${rule.message}”` : "";
    parts.set(ruleKey(rule.id), { value: rule, text: describeRule(rule, vocabularyOf(entry, currencies)) + says });
  }
  return parts;
}

function partsOfLimit(limit: Limit): Parts {
  const { message, ...rest } = limit;
  return new Map([["limit", { value: rest, text: describeLimit(limit) }], ...asJson({ message })]);
}

/** JSON in which the order of keys does not count. */
const settled = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

function differences(before: Parts | undefined, after: Parts | undefined): Difference[] {
  return [...new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])].flatMap((key) => {
    const [was, is] = [before?.get(key), after?.get(key)];
    if (settled(was?.value) === settled(is?.value)) return [];
    if (was?.text !== is?.text) return { key, before: was?.text, after: is?.text };
    return { key, before: JSON.stringify(was?.value), after: JSON.stringify(is?.value) };
  });
}

/** The first rule that matches decides, so their order is a part too. */
export function entryDifferences(
  before: ToolEntry | undefined,
  after: ToolEntry | undefined,
  currencies: readonly string[] = [],
): Difference[] {
  const [was, is] = [before, after].map((entry) => entry?.rules?.map(({ id }) => id) ?? []) as [string[], string[]];
  const kept = is.filter((id) => was.includes(id));
  const isInOrder = `${[...was.filter((id) => is.includes(id)), ...is.filter((id) => !kept.includes(id))]}` === `${is}`;
  const order = isInOrder ? [] : [{ key: "order of rules", before: was.join(", "), after: is.join(", ") }];
  return [
    ...differences(before && partsOfEntry(before, currencies), after && partsOfEntry(after, currencies)),
    ...order,
  ];
}

export const limitDifferences = (before: Limit | undefined, after: Limit | undefined): Difference[] =>
  differences(before && partsOfLimit(before), after && partsOfLimit(after));

function changesIn<Item>(
  sides: [readonly Item[], readonly Item[]],
  nameOf: (item: Item) => string,
  compare: (before: Item | undefined, after: Item | undefined) => Difference[],
  idOf = nameOf,
): Change[] {
  const [before, after] = sides.map((items) => new Map(items.map((item) => [idOf(item), item])));
  return [...new Set(sides.toReversed().flatMap((items) => items.map(idOf)))].flatMap((id): Change | [] => {
    const [was, is] = [before?.get(id), after?.get(id)];
    if (JSON.stringify(was) === JSON.stringify(is)) return [];
    const keys = compare(was, is);
    const name = nameOf((is ?? was) as Item);
    if (!was || !is) return { name, change: was ? "removed" : "added", keys };
    return keys.length > 0 ? { name, change: "changed", keys } : [];
  });
}

export const catalogueChanges = (before: CatalogueSource, after: CatalogueSource, currencies?: string[]): Change[] => [
  ...changesIn(
    [limitsInForce(before.limits), limitsInForce(after.limits)],
    ({ id }) => `the limit "${id}"`,
    limitDifferences,
  ),
  ...changesIn(
    [before.tools, after.tools],
    toolName,
    (was, is) => entryDifferences(was, is, currencies),
    ({ tool, operation }) => `${tool}\n${operation}`,
  ),
  ...changesIn(
    [before.tests ?? [], after.tests ?? []],
    ({ name }) => `the test "${name}"`,
    (was, is) => (was && is ? differences(asJson(was), asJson(is)) : []),
  ),
];
