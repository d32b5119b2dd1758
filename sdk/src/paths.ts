import type { Json } from "./contract";
import { isJsonObject } from "./json";

/** Dotted paths arranged by segment, so that one walk over a value can follow them all. */
export interface PathTree<Mark> {
  mark?: Mark;
  children: Map<string, PathTree<Mark>>;
}

export function pathTree<Mark>(marks: Iterable<readonly [string, Mark]>): PathTree<Mark> {
  const root: PathTree<Mark> = { children: new Map() };
  for (const [path, mark] of marks) {
    let node = root;
    for (const segment of path.split(".")) {
      const child = node.children.get(segment) ?? { children: new Map() };
      node.children.set(segment, child);
      node = child;
    }
    node.mark = mark;
  }
  return root;
}

/** Follows one object key. A dotted key takes several steps, and inherits the last mark on its way. */
export function descend<Mark>(tree: PathTree<Mark> | undefined, key: string): PathTree<Mark> | undefined {
  if (!tree || !key.includes(".")) return tree?.children.get(key);
  let node: PathTree<Mark> | undefined = tree;
  let mark: Mark | undefined;
  for (const segment of key.split(".")) {
    node = node?.children.get(segment);
    mark = node?.mark ?? mark;
  }
  return mark === undefined ? node : { mark, children: node?.children ?? new Map() };
}

/** `value`, whose own name is `root`, less the fields at `paths` (`input.items.note`). Paths pass through arrays. */
export function withoutPaths(value: Json, root: string, paths: readonly string[]): Json {
  if (paths.length === 0) return value;
  return prune(value, descend(pathTree(paths.map((path) => [path, true] as const)), root));
}

function prune(value: Json, tree: PathTree<true> | undefined): Json {
  if (!tree) return value;
  if (Array.isArray(value)) return value.map((item) => prune(item, tree));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => {
      const branch = descend(tree, key);
      return branch?.mark ? [] : [[key, prune(child, branch)]];
    }),
  );
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
  return Array.isArray(value) ? value[Number(key)] : value[key];
}

/** The value at one path, where a number picks an array's item: `getPath({ input }, "input.items.0.sku")`. */
export function getPath(value: Json, path: string): Json | undefined {
  return path.split(".").reduce(childOf, value);
}

/** A copy of `value` with `replacement` at one path: `setPath({ input }, "input.amount", 2400)`. */
export function setPath(value: Json, path: string, replacement: Json): Json {
  return replaceAt(value, path.split("."), replacement);
}

function replaceAt(value: Json | undefined, [key, ...rest]: string[], replacement: Json): Json {
  if (key === undefined) return replacement;
  const child = replaceAt(childOf(value, key), rest, replacement);
  if (!Array.isArray(value)) return { ...(isJsonObject(value) ? value : {}), [key]: child };
  if (!/^\d+$/.test(key) || Number(key) >= value.length) throw new RangeError(`The list has no item "${key}".`);
  return value.with(Number(key), child);
}
