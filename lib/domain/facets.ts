/** Rows that have the same values. A row may have several for a facet, or none. */
export interface Group {
  values: Record<string, readonly string[]>;
  count: number;
  /** What the rows must meet beyond having a value of each choice. */
  alsoMeets?: (choices: Choices) => boolean;
}

export interface FacetOption {
  value: string;
  count: number;
}

export interface Facets {
  /** How many rows match every choice. */
  total: number;
  options: Record<string, FacetOption[]>;
  /** Set when only this many of the newest rows were counted, so that each count is a lower bound. */
  countedOnly?: number;
}

export type Choices = Record<string, readonly string[] | undefined>;

/** Each facet is counted under the other facets' choices, so that a count says what choosing it would bring. */
export function countFacets(groups: readonly Group[], choices: Choices): Facets {
  const names = Object.keys(choices);
  const counts = new Map(names.map((name) => [name, new Map(choices[name]?.map((value) => [value, 0]))]));
  let total = 0;
  for (const { values, count, alsoMeets } of groups) {
    const missed = names.filter((name) => choices[name]?.every((value) => !values[name]?.includes(value)));
    if (missed.length === 0 && (alsoMeets?.(choices) ?? true)) total += count;
    if (missed.length > 1) continue;
    for (const name of missed.length === 0 ? names : missed) {
      const tally = counts.get(name);
      for (const value of values[name] ?? []) {
        if (alsoMeets?.({ ...choices, [name]: [value] }) ?? true) tally?.set(value, (tally.get(value) ?? 0) + count);
      }
    }
  }
  const sorted = (tally: Map<string, number>): FacetOption[] =>
    [...tally]
      .map(([value, count]) => ({ value, count }))
      .sort((a, b) => b.count - a.count || a.value.localeCompare(b.value));
  return { total, options: Object.fromEntries([...counts].map(([name, tally]) => [name, sorted(tally)])) };
}

/** Adds, with no count, the values that are known to exist but were not among the rows counted. */
export function withOlderValues(facets: Facets, known: readonly Group["values"][]): Facets {
  const options = Object.entries(facets.options).map(([name, counted]): [string, FacetOption[]] => {
    const older = new Set(known.flatMap((values) => values[name] ?? []));
    for (const { value } of counted) older.delete(value);
    return [name, [...counted, ...[...older].sort().map((value) => ({ value, count: 0 }))]];
  });
  return { ...facets, options: Object.fromEntries(options) };
}
