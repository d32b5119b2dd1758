export function addTo<Name, Item>(groups: Map<Name, Item[]>, name: Name, item: Item): void {
  const group = groups.get(name);
  if (group) group.push(item);
  else groups.set(name, [item]);
}

/** Runs of at most `size` items, each with the place of its first. */
export function* inBatches<Item>(items: readonly Item[], size: number): Generator<[batch: Item[], from: number]> {
  for (let from = 0; from < items.length; from += size) yield [items.slice(from, from + size), from];
}

/** A map's value for a key that may be absent. */
export const valueAt = <K, V>(map: ReadonlyMap<K, V>, key: K | null | undefined): V | undefined =>
  key === null || key === undefined ? undefined : map.get(key);

export const isIn = <K>(keys: { has(key: K): boolean }, key: K | null | undefined): boolean =>
  key !== null && key !== undefined && keys.has(key);

export function halvesOf<Item>(items: readonly Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupedBy<Name, Item>(items: Iterable<Item>, nameOf: (item: Item) => Name): Map<Name, Item[]> {
  const groups = new Map<Name, Item[]>();
  for (const item of items) addTo(groups, nameOf(item), item);
  return groups;
}
