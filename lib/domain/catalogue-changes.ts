import type { ToolEntry } from "./catalogue";
import { toolName } from "./words";

export type EntryName = Pick<ToolEntry, "tool" | "operation">;

export const isEntry = (name: EntryName, entry: EntryName): boolean =>
  entry.tool === name.tool && entry.operation === name.operation;

/** The entries with `entry` in the place of its namesake, or else at the end. */
export const withEntry = (entries: readonly ToolEntry[], entry: ToolEntry): ToolEntry[] =>
  entries.some((old) => isEntry(entry, old))
    ? entries.map((old) => (isEntry(entry, old) ? entry : old))
    : [...entries, entry];

export interface EntryChange {
  name: string;
  change: "added" | "removed" | "changed";
  /** Each as JSON, or undefined where it was not set. */
  keys: { key: string; before?: string; after?: string }[];
}

function changedKeys(before: ToolEntry, after: ToolEntry): EntryChange["keys"] {
  const keys = Object.keys({ ...before, ...after }) as (keyof ToolEntry)[];
  return keys
    .map((key) => ({ key, before: JSON.stringify(before[key]), after: JSON.stringify(after[key]) }))
    .filter((one) => one.before !== one.after);
}

export function catalogueChanges(before: readonly ToolEntry[], after: readonly ToolEntry[]): EntryChange[] {
  const slot = ({ tool, operation }: EntryName): string => JSON.stringify([tool, operation]);
  const left = new Map(before.map((entry) => [slot(entry), entry]));
  const changes = after.flatMap((entry): EntryChange | [] => {
    const old = left.get(slot(entry));
    left.delete(slot(entry));
    if (!old) return { name: toolName(entry), change: "added", keys: [] };
    const keys = changedKeys(old, entry);
    return keys.length > 0 ? { name: toolName(entry), change: "changed", keys } : [];
  });
  return [
    ...changes,
    ...[...left.values()].map((entry): EntryChange => ({ name: toolName(entry), change: "removed", keys: [] })),
  ];
}
