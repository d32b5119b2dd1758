import type { FieldRule, FieldRules } from "@/sdk/src/contract";
import { type CatalogueSource, catalogueSchema, type ToolEntry } from "./catalogue-schema";
import { compileTool, type Problem, type Surroundings, type Tool } from "./catalogue-tool";
import { addTo } from "./collections";
import { covers } from "./limits/buckets";
import type { Limit } from "./limits/schema";
import { limitsInForce } from "./limits/terms";
import { compileTemplate, type Template } from "./template";
import { toolName } from "./words";

export type { CatalogueSource, ToolEntry, ToolRule } from "./catalogue-schema";
export type { Fact, Problem, Rule, Tool } from "./catalogue-tool";

export interface Catalogue {
  version: number;
  /** As it was written. */
  source: CatalogueSource;
  entries: ToolEntry[];
  /** Those of the source, and the default unless the source replaces or removes it. */
  limits: readonly Limit[];
  /** The `message` of each limit that has one, by its id. */
  limitMessages: ReadonlyMap<string, Template>;
  /** What would keep it from being applied today. Only one that an earlier release stored has any. */
  problems: Problem[];
  /** The limits whose totals some rule reads. */
  limitsRead: readonly Limit[];
  /** The names of the tools whose results are facts. */
  sources: string[];
  /** The names of those whose reported calls are judged after they are stored, or count towards a total for one that is. */
  judgedLater: string[];
  find(tool: string, operation?: string): Tool | undefined;
  /** Tools that are listed only by operation, each with the rules that hide a field in any of those. */
  byOperationOnly: ReadonlyMap<string, FieldRules>;
}

const slot = (tool: string, operation = ""): string => `${tool}\n${operation}`;

function byOperationOnly(entries: ToolEntry[]): Map<string, FieldRules> {
  const hiding = new Map<string, Record<string, FieldRule>>();
  for (const rule of ["mask", "drop", "credential"] as const) {
    for (const { tool, fields = {} } of entries) {
      const paths = Object.keys(fields).filter((path) => fields[path] === rule);
      hiding.set(tool, { ...hiding.get(tool), ...Object.fromEntries(paths.map((path) => [path, rule])) });
    }
  }
  for (const { tool, operation } of entries) if (operation === undefined) hiding.delete(tool);
  return hiding;
}

function surroundingsOf({ tools, limits }: CatalogueSource): Surroundings {
  const named = new Map<string, ToolEntry[]>();
  for (const entry of tools) for (const name of new Set([entry.tool, toolName(entry)])) addTo(named, name, entry);
  const wholeTools = new Map(tools.flatMap((entry) => (entry.operation === undefined ? [[entry.tool, entry]] : [])));
  return {
    // An operation that has no entry of its own falls to its tool's.
    entriesNamed: (name) =>
      named.get(name) ?? [...name.matchAll(/\./g)].flatMap(({ index }) => wholeTools.get(name.slice(0, index)) ?? []),
    limitsOn: (entry) => limitsInForce(limits).flatMap((limit) => (mayCover(limit, entry) ? limit.id : [])),
  };
}

/** Whether a limit covers any call of an entry. */
export const mayCover = ({ kinds, tools }: Limit, entry: ToolEntry): boolean =>
  covers({ kinds, tools }, { tool: entry.tool, operation: entry.operation, kind: entry.kind }) ||
  (entry.operation === undefined &&
    entry.kind !== "read" &&
    Boolean(tools?.some((name) => name.startsWith(`${entry.tool}.`))));

function compileLimits(limits: readonly Limit[], around: Surroundings, problems: Problem[]): Map<string, Template> {
  const messages = new Map<string, Template>();
  const objectTo = ([root]: string[]): string | undefined =>
    root === "facts" || root === "output" ? `reads ${root}, which a limit does not see` : undefined;
  for (const [at, { id, tools = [], message }] of limits.entries()) {
    const complain = (key: string, text: string, range?: Problem["range"]): void => {
      problems.push({ path: ["limits", at, key], message: `limit "${id}": ${text}`, range });
    };
    for (const name of tools) {
      const entries = around.entriesNamed(name);
      if (entries.length === 0) complain("tools", `covers ${name}, which is not in the catalogue`);
      else if (entries.every(({ kind }) => kind === "read"))
        complain("tools", `covers ${name}, which is a read: limits count changes only`);
    }
    if (message === undefined) continue;
    const template = compileTemplate(message, { objectTo });
    for (const error of template.errors) complain("message", `its message ${error.message}`, error.range);
    messages.set(id, template);
  }
  return messages;
}

/** Thousands of entries take seconds to compile, so it is done an entry at a step, between which a server can rest. */
export type Steps<Result> = Generator<undefined, Result>;

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** A catalogue that was applied, by any release. Whatever no longer compiles in it asks a person. */
export function* loadingCatalogue(source: CatalogueSource, version: number): Steps<Catalogue> {
  const problems: Problem[] = [];
  const tools = new Map<string, Tool>();
  const around = surroundingsOf(source);
  for (const [at, entry] of source.tools.entries()) {
    const own: Problem[] = [];
    if (tools.has(slot(entry.tool, entry.operation)))
      own.push({ path: ["tool"], message: `${toolName(entry)}: is listed twice` });
    tools.set(slot(entry.tool, entry.operation), compileTool(entry, around, own));
    problems.push(...own.map((problem) => ({ ...problem, path: ["tools", at, ...problem.path] })));
    yield;
  }
  const idsRead = [...tools.values()].flatMap(({ totals }) => totals);
  const limitsRead = limitsInForce(source.limits).filter(({ id }) => idsRead.includes(id));
  const isJudgedLater = ({ entry, looksBeyondInput }: Tool): boolean =>
    entry.kind !== "read" && (looksBeyondInput || limitsRead.some((limit) => mayCover(limit, entry)));
  return {
    version,
    source,
    entries: source.tools,
    limits: limitsInForce(source.limits),
    limitMessages: compileLimits(source.limits ?? [], around, problems),
    problems,
    sources: [...new Set([...tools.values()].flatMap(({ sources }) => sources))],
    judgedLater: [...tools.values()].flatMap((tool) => (isJudgedLater(tool) ? tool.entry.tool : [])),
    limitsRead,
    find: (tool, operation) => tools.get(slot(tool, operation)) ?? tools.get(slot(tool)),
    byOperationOnly: byOperationOnly(source.tools),
  };
}

type Compiled = { catalogue: Catalogue } | { problems: Problem[] };

/** Gives a new catalogue, or every reason to refuse it. */
export function* compilingCatalogue(source: unknown): Steps<Compiled> {
  const parsed = catalogueSchema.safeParse(source);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => ({
      path: path as Problem["path"],
      message: `${path.join(".") || "catalogue"}: ${message}`,
    }));
    return { problems };
  }
  const catalogue = yield* loadingCatalogue(parsed.data, 0);
  return catalogue.problems.length > 0 ? { problems: catalogue.problems } : { catalogue };
}

export const compileCatalogue = (source: unknown): Compiled => atOnce(compilingCatalogue(source));

export const EMPTY_CATALOGUE: Catalogue = atOnce(loadingCatalogue({ tools: [] }, 0));
