import { joinClock, readTime } from "./dates";
import type { Layout } from "./layout";
import { readNumber } from "./numbers";
import type { DateOrder, DecimalMark } from "./problems";
import type { Cell, TableRow } from "./table";

export const timeCell = ({ time, clock }: Layout, cells: readonly Cell[]): Cell =>
  clock ? joinClock(time(cells), clock(cells)) : time(cells);

/** The one spelling under which every telling cell can be read, if there is just one. */
async function onlySpelling<Spelling>(
  rows: AsyncIterable<TableRow>,
  spellings: Spelling[],
  cellsOf: (cells: readonly Cell[]) => Cell[],
  read: (cell: Cell, spelling: Spelling) => unknown,
): Promise<Spelling | undefined> {
  const shown = new Set<Spelling | undefined>();
  for await (const { cells } of rows) {
    for (const cell of cellsOf(cells)) {
      const fitting = spellings.filter((spelling) => read(cell, spelling) !== undefined);
      if (fitting.length === 1) shown.add(fitting[0]);
    }
  }
  return shown.size === 1 ? [...shown][0] : undefined;
}

/** `31/07/2026` anywhere in a file says how to read its `01/07/2026`. */
export const dateOrderShown = (rows: AsyncIterable<TableRow>, layout: Layout): Promise<DateOrder | undefined> =>
  onlySpelling<DateOrder>(rows, ["day-first", "month-first"], (cells) => [timeCell(layout, cells)], readTime);

/** `48.00` anywhere in a file says how to read its `4,800`. */
export function decimalMarkShown(rows: AsyncIterable<TableRow>, layout: Layout): Promise<DecimalMark | undefined> {
  const columns = [layout.amount, layout.debit, layout.customer?.amount, ...(layout.otherNumbers ?? [])];
  const numbersIn = (cells: readonly Cell[]): Cell[] => columns.flatMap((column) => column?.(cells) ?? []);
  return onlySpelling<DecimalMark>(rows, ["point", "comma"], numbersIn, readNumber);
}
