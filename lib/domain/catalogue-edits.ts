import type { CatalogueSource, ToolEntry } from "./catalogue-schema";
import type { Limit } from "./limits/schema";
import { DEFAULT_LIMIT, limitsInForce } from "./limits/terms";
import { toolName } from "./words";

export type EntryName = Pick<ToolEntry, "tool" | "operation">;

export const isEntry = (name: EntryName, entry: EntryName): boolean =>
  entry.tool === name.tool && entry.operation === name.operation;

/** A change to one entry or one limit. With no `entry` or `becomes`, it is removed. Neither has been checked yet. */
export type Edit = { isNew?: boolean } & ({ tool: EntryName; entry?: ToolEntry } | { limit: string; becomes?: Limit });

export const subjectOf = (edit: Edit): string => ("tool" in edit ? toolName(edit.tool) : `The limit "${edit.limit}"`);

/** What an edit would replace. */
export const partOf = (source: CatalogueSource, edit: Edit): ToolEntry | Limit | undefined =>
  "tool" in edit
    ? source.tools.find((entry) => isEntry(edit.tool, entry))
    : limitsInForce(source.limits).find(({ id }) => id === edit.limit);

function replacing<Item>(items: readonly Item[], isOld: (item: Item) => boolean, item: Item | undefined): Item[] {
  const place = items.findIndex(isOld);
  return items.toSpliced(place < 0 ? items.length : place, 1, ...(item ? [item] : []));
}

/** A file drops the default only with all other limits. Beside them, one of its name that has no maximum does so. */
const NO_DEFAULT: Limit = { ...DEFAULT_LIMIT, max_count: undefined, then: undefined };

/** The limits to write, so that exactly these are in force. */
function declaring(limits: Limit[]): Limit[] | undefined {
  if (limits.length === 0) return [];
  if (!limits.some(({ id }) => id === DEFAULT_LIMIT.id)) return [...limits, NO_DEFAULT];
  const own = limits.filter((limit) => limit !== DEFAULT_LIMIT);
  return own.length > 0 ? own : undefined;
}

export function applyEdit(source: CatalogueSource, edit: Edit): CatalogueSource {
  if ("tool" in edit)
    return { ...source, tools: replacing(source.tools, (old) => isEntry(edit.tool, old), edit.entry) };
  const limits = replacing(limitsInForce(source.limits), ({ id }) => id === edit.limit, edit.becomes);
  return { ...source, limits: declaring(limits) };
}
