import { z } from "zod";
import type { Choices } from "@/lib/domain/facets";
import { LIMITS } from "@/sdk/src/contract";
import { instantsOf } from "./conditions";
import { pagingSchema } from "./paging";
import { readCursor, type Sorts, sortNames } from "./sorting";

// The parts of every list's filter. A list has one schema, which its page, its export and the API all read.

const MOST_VALUES = 50;

export const filterText = z
  .string()
  .max(2 * LIMITS.idLength + 1)
  .regex(/^\P{Cc}*$/u, "must be printable");

const listed = (given: unknown): unknown => (typeof given === "string" ? [given] : given);

/** A name may be given several times, and then means any of its values. */
export const anyText = z.preprocess(listed, z.array(filterText).max(MOST_VALUES)).optional();

/** Names from a closed list may also be joined with commas. */
export const anyName = <const Name extends string>(names: readonly Name[]) =>
  z
    .preprocess((given) => `${given}`.split(","), z.array(z.enum(names)).max(MOST_VALUES))
    .optional()
    .describe(`Any of: ${names.join(", ")}`);

export const flag = (meaning: string) => z.stringbool().optional().describe(meaning);

const inRange = (schema: z.ZodType<string, string>) =>
  schema.refine((text) => text >= "1970" && text < "9999", "must be in the years 1970 to 9998").optional();

const day = inRange(z.iso.date("must be a day such as 2026-07-15"));
const moment = inRange(
  z.union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a day such as 2026-07-15, or an RFC 3339 time"),
);

/** For what is summed by day. */
export const periodSchema = z.object({
  from: day.describe("A UTC day, included"),
  to: day.describe("A UTC day, included"),
});

export const spanSchema = z.object({
  from: moment.describe("A UTC day or a time, included"),
  to: moment.describe("A UTC day, included, or a time, excluded"),
});

export type OneOrMore<Value> = Value | readonly Value[];

/** A schema's filter as code may write it, in which one value can stand for a list of one. */
export type FilterOf<Schema extends z.ZodObject, Parsed = z.output<Schema>> = {
  [Name in keyof Parsed]: NonNullable<Parsed[Name]> extends (infer Value)[] ? OneOrMore<Value> : Parsed[Name];
};

/** A filter's values as a list, each turned into what its column holds. */
export const mapped = <Value, Stored>(
  given: OneOrMore<Value> | undefined,
  toStored: (value: Value) => Stored,
): Stored[] | undefined => (given === undefined ? undefined : ([given].flat() as Value[]).map(toStored));

/** What is ticked in each facet. */
export const choicesOf = (values: Record<string, string | boolean | readonly string[] | undefined>): Choices =>
  Object.fromEntries(Object.entries(values).map(([name, given]) => [name, mapped(given, String)]));

/** A query as Next gives it to a page: a name that is repeated has a list. */
export type Params = Record<string, string | string[] | undefined>;

export function paramsOf(query: URLSearchParams): Params {
  const names = [...new Set(query.keys())];
  return Object.fromEntries(
    names.map((name) => {
      const values = query.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    }),
  );
}

/** The API refuses a filter that a list does not know: ignoring it would give rows that were not asked for. */
export const listQuery = <Fields extends z.ZodRawShape>(filter: z.ZodObject<Fields>) =>
  z.strictObject({ ...pagingSchema.shape, ...filter.shape });

export interface ListView<Filter> {
  filter: Filter;
  sort?: string;
  /** The columns that were chosen, with commas between them. */
  columns?: string;
  cursor?: string;
  problems: string[];
}

function endsBeforeItBegins({ from, to }: Params): boolean {
  if (typeof from !== "string" || typeof to !== "string") return false;
  const { since, before } = instantsOf({ from, to });
  return since !== undefined && before !== undefined && since >= before;
}

/**
 * A page keeps what it can of an address that was mistyped or cut short, and says what it left out. Without `sorts`
 * the list has one order.
 */
export function readList<Schema extends z.ZodObject>(
  schema: Schema,
  params: Params,
  sorts?: Sorts,
): ListView<z.output<Schema>> {
  const given = Object.fromEntries(Object.entries(params).filter(([, value]) => value !== ""));
  const problems: string[] = [];
  function leaveOut(name: string, why: string): void {
    problems.push(`${name}: ${why}`);
    delete given[name];
  }
  for (const { path, message } of schema.safeParse(given).error?.issues ?? []) leaveOut(String(path[0]), message);
  if ("to" in schema.shape && endsBeforeItBegins(given))
    leaveOut("to", `${given.to} comes before the start, ${given.from}`);
  const sort = sorts && sortNames(sorts).find((name) => name === given.sort);
  if (sorts && given.sort && !sort) leaveOut("sort", `must be one of when, ${Object.keys(sorts).join(", ")}`);
  const cursor = typeof given.cursor === "string" && readCursor(given.cursor, sort) ? given.cursor : undefined;
  if (given.cursor && !cursor) leaveOut("cursor", "is not one that this list gave");
  const columns = [given.columns].flat().find((names) => /^[a-z_,]{1,200}$/.test(names ?? ""));
  return { filter: schema.parse(given), sort, columns, cursor, problems };
}
