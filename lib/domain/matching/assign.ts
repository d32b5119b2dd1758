import { MINUTE_MS } from "../durations";

export interface Timed {
  at: number;
}

export interface Terms<Left, Right> {
  /** The furthest apart that a pair may be. */
  reach: number;
  allows?(left: Left, right: Right): boolean;
}

/** How many neighbours on each side of an item are weighed, which keeps the work in step with the number of items. */
const NEIGHBOURS = 8;
const ROUNDS = 3;

/** It falls so steeply that one close pair outweighs a chain of poor ones that would shift every item by one. */
const worthOf = (gap: number): number => 1 / (1 + gap / MINUTE_MS);

/** The index of the first of `sorted` at or after a time. */
export function indexAt(sorted: readonly Timed[], at: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as Timed).at < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Pairs that keep both sides in order, from the last back, with their total worth. */
interface Chain<Left, Right> {
  left: Left;
  right: Right;
  worth: number;
  before?: Chain<Left, Right>;
}

/** Of all sets of pairs that do not cross, the one that is worth most. */
function bestChain<Left extends Timed, Right extends Timed>(
  lefts: readonly Left[],
  rights: readonly Right[],
  fits: (left: Left, right: Right) => boolean,
): Chain<Left, Right> | undefined {
  // A Fenwick tree: it gives the best chain that uses only the first so many of `rights`.
  const tree = new Array<Chain<Left, Right> | undefined>(rights.length + 1);
  function bestWithin(count: number): Chain<Left, Right> | undefined {
    let best: Chain<Left, Right> | undefined;
    for (let at = count; at > 0; at -= at & -at) if ((tree[at]?.worth ?? 0) > (best?.worth ?? 0)) best = tree[at];
    return best;
  }
  for (const left of lefts) {
    const nearest = indexAt(rights, left.at);
    // From the last down, so that no chain takes this item twice.
    for (let place = Math.min(nearest + NEIGHBOURS, rights.length) - 1; place >= nearest - NEIGHBOURS; place--) {
      const right = rights[place];
      if (!right || !fits(left, right)) continue;
      const before = bestWithin(place);
      const chain = { left, right, before, worth: (before?.worth ?? 0) + worthOf(Math.abs(left.at - right.at)) };
      for (let at = place + 1; at < tree.length; at += at & -at)
        if ((tree[at]?.worth ?? 0) < chain.worth) tree[at] = chain;
    }
  }
  return bestWithin(rights.length);
}

const byTime = (a: Timed, b: Timed): number => a.at - b.at;

/** Gives items of one side one each of the other, so that the pairs as a whole are closest in time. */
export function assign<Left extends Timed, Right extends Timed>(
  allLefts: readonly Left[],
  allRights: readonly Right[],
  { reach, allows }: Terms<Left, Right>,
): Map<Left, Right> {
  const fits = (left: Left, right: Right): boolean =>
    Math.abs(left.at - right.at) <= reach && (allows?.(left, right) ?? true);
  const pairs = new Map<Left, Right>();
  let [lefts, rights] = [allLefts.toSorted(byTime), allRights.toSorted(byTime)];
  // A later round finds the pairs that would have crossed an earlier round's.
  for (let round = 0; round < ROUNDS && lefts.length > 0 && rights.length > 0; round++) {
    for (let chain = bestChain(lefts, rights, fits); chain; chain = chain.before) pairs.set(chain.left, chain.right);
    const taken = new Set(pairs.values());
    [lefts, rights] = [lefts.filter((left) => !pairs.has(left)), rights.filter((right) => !taken.has(right))];
  }
  // What is left is a crowd, as in a file with no times of day, where order is all there is to go by.
  let next = 0;
  for (const left of lefts) {
    next = Math.max(next, indexAt(rights, left.at - reach));
    const right = rights[next];
    if (!right || !fits(left, right)) continue;
    pairs.set(left, right);
    next += 1;
  }
  return pairs;
}
