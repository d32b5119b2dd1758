/** How much of the log one step of planning, or one message of the stream, holds in memory. */
export const STEP_BYTES = 2 * 2 ** 20;

/** The longest start of `items` that fits in a step. It has the first item whatever its size, or nothing would move. */
export function fitting<Item>(items: readonly Item[], bytesOf: (item: Item) => number): Item[] {
  let total = 0;
  const end = items.findIndex((item, place) => {
    total += bytesOf(item);
    return place > 0 && total > STEP_BYTES;
  });
  return end === -1 ? [...items] : items.slice(0, end);
}
