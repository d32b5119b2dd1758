import type { Catalogue } from "./catalogue";

/** What the language has, but the gate does not act on yet. A catalogue that uses any of it is refused. */
const VARIABLES = ["totals"];
const KEYS_OF_A_TOOL = [] as string[];
const KEYS_OF_A_RULE = ["group"];
const KEYS_OF_APPROVAL = ["escalate_to"];
const KEYS_OF_THE_CATALOGUE = ["limits"];

export function notEnforced({ source, entries, find }: Catalogue): string[] {
  const keysIn = (keys: string[], part: object = {}): string[] => keys.filter((key) => key in part);
  const used = entries.flatMap((entry) => [
    ...VARIABLES.filter((name) => find(entry.tool, entry.operation)?.reads(name)),
    ...keysIn(KEYS_OF_A_TOOL, entry),
    ...keysIn(KEYS_OF_APPROVAL, entry.approval),
    ...(entry.rules ?? []).flatMap((rule) => keysIn(KEYS_OF_A_RULE, rule)),
  ]);
  return [...new Set([...used, ...keysIn(KEYS_OF_THE_CATALOGUE, source)])].map((name) => `${name}: is not supported`);
}
