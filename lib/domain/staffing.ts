import type { Approver } from "./approvers";
import type { Catalogue } from "./catalogue";
import { plural, toolName } from "./words";

interface Demand {
  /** What asks, as the subject of a sentence. */
  by: string;
  approvers?: number;
  group?: string;
  escalate_to?: string;
}

function demandsOf({ entries, limits }: Pick<Catalogue, "entries" | "limits">): Demand[] {
  const ofTools = entries.flatMap((entry) => {
    const { approval, rules = [] } = entry;
    const ofRules = rules
      .filter(({ approvers, group }) => (approvers ?? group) !== undefined)
      .map(({ id, approvers = approval?.approvers, group = approval?.group }) => ({
        ...approval,
        by: `The rule "${id}" of ${toolName(entry)}`,
        approvers,
        group,
      }));
    return [{ ...approval, by: toolName(entry) }, ...ofRules];
  });
  return [...ofTools, ...limits.map(({ id, approvers, group }) => ({ by: `The limit "${id}"`, approvers, group }))];
}

/**
 * Where a catalogue asks for more approvers than the workspace has. It is no fault, since catalogues are often applied
 * before people are added.
 */
export function shortfalls(
  catalogue: Pick<Catalogue, "entries" | "limits">,
  approvers: readonly Pick<Approver, "groups">[],
): string[] {
  return demandsOf(catalogue).flatMap(({ by, approvers: needed = 1, group, escalate_to }) => {
    if (needed === 1 && !group) return [];
    const { length } = approvers.filter(
      ({ groups }) => !group || groups.some((one) => one === group || one === escalate_to),
    );
    if (length >= needed) return [];
    const has = group ? `the group ${group} has` : "the workspace has";
    return `${by} needs ${plural(needed, "approver")}, but ${has} ${length || "none"}.`;
  });
}
