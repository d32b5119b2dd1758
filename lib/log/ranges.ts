/** Sequence numbers from the first to the last, both included. Lists of them are sorted and never overlap. */
export type Range = [first: number, last: number];

/** Adds a range that starts no earlier than the last one does. */
export function pushRange(ranges: Range[], first: number, last = first): void {
  const previous = ranges.at(-1);
  if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
  else ranges.push([first, last]);
}

export function union(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) pushRange(merged, first, last);
  return merged;
}

export const rangesOf = (seqs: readonly number[]): Range[] => union(seqs.map((seq) => [seq, seq]));

/** The place of the first range that ends at or after `seq`. */
function placeOf(ranges: readonly Range[], seq: number): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle] as Range)[1] < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function overlaps(ranges: readonly Range[], first: number, last = first): boolean {
  return (ranges[placeOf(ranges, first)]?.[0] ?? Number.POSITIVE_INFINITY) <= last;
}

/** The first number of `wanted` that `ranges` leaves out. */
export function firstOutside(ranges: readonly Range[], wanted: readonly Range[]): number | undefined {
  for (const [first, last] of wanted) {
    const range = ranges[placeOf(ranges, first)];
    if (!range || range[0] > first) return first;
    if (range[1] < last) return range[1] + 1;
  }
  return undefined;
}

/** The numbers in order, at most `size` at a time. */
export function* pagesOf(ranges: readonly Range[], size: number): Generator<number[]> {
  let page: number[] = [];
  for (const [first, last] of ranges) {
    for (let seq = first; seq <= last; seq++) {
      if (page.push(seq) < size) continue;
      yield page;
      page = [];
    }
  }
  if (page.length > 0) yield page;
}

export const seqsOf = (ranges: readonly Range[]): number[] => [...pagesOf(ranges, Number.POSITIVE_INFINITY)].flat();

export const countOf = (ranges: readonly Range[]): number =>
  ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
