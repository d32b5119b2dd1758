import { hash } from "node:crypto";
import { adyenAccountingLayout, adyenSettlementLayout } from "./adyen";
import { type Column, columnsOf, type FindColumn, kindByType, type Layout, simplify } from "./layout";
import type { Mapping } from "./mapping";
import { paypalLayout, paypalReportLayout } from "./paypal";
import { UnreadableFile } from "./problems";
import { stripeLayout } from "./stripe";
import { type Cell, type Table, type TableRow, textOf } from "./table";

const FORMATS = [adyenSettlementLayout, adyenAccountingLayout, paypalLayout, paypalReportLayout, stripeLayout];

export const MAPPED_FORMAT = "Mapped columns";

/** How far down a title and notes may push the header. */
const TOP_ROWS = 40;
const SAMPLE_ROWS = 6;

export interface Header extends TableRow {
  /** The same for files with the same columns, whatever their order and case. */
  signature: string;
  sample: string[][];
  /** Absent if no provider's export has these columns. */
  layout?: Layout;
}

const recognise = (cells: readonly Cell[]): Layout | undefined => {
  const find = columnsOf(cells);
  return FORMATS.map((layoutOf) => layoutOf(find)).find(Boolean);
};

const wordsIn = ({ cells }: TableRow): number => cells.filter((cell) => /^\P{N}*\p{L}/u.test(textOf(cell))).length;

export async function findHeader(table: Table): Promise<Header> {
  const top: TableRow[] = [];
  for await (const row of table()) if (top.push(row) === TOP_ROWS) break;
  if (top.length === 0) throw new UnreadableFile("The file is empty. Export the statement again.");

  const mostWords = Math.max(...top.map(wordsIn));
  const header = top.find(({ cells }) => recognise(cells)) ?? top.find((row) => wordsIn(row) === mostWords);
  if (!header || mostWords < 2 || header.cells.some((cell) => textOf(cell).includes("\0"))) {
    throw new UnreadableFile("No row of column names was found. Save the statement as CSV in UTF-8, or as XLSX.");
  }
  const below = top.filter(({ line }) => line > header.line).slice(0, SAMPLE_ROWS);
  return {
    ...header,
    signature: hash("sha256", header.cells.map(simplify).filter(Boolean).sort().join(" "), "base64url"),
    sample: below.map(({ cells }) => cells.map((cell) => textOf(cell).slice(0, 80))),
    layout: recognise(header.cells),
  };
}

export function mappedLayout(find: FindColumn, mapping: Mapping): Layout {
  const needed = (heading: string): Column => {
    const column = find(heading);
    if (!column) throw new UnreadableFile(`The mapping names a column "${heading}", which the file does not have.`);
    return column;
  };
  const optional = (heading: string | undefined): Column | undefined => (heading ? needed(heading) : undefined);
  const type = mapping.refunds === "by_type" ? optional(mapping.type) : undefined;
  const bySign: Layout["kind"] = (_, minor) => (mapping.refunds === "all" || minor < 0 ? "refund" : "other");
  return {
    format: MAPPED_FORMAT,
    type,
    kind: type
      ? kindByType(type, { refund: mapping.refund_types, reversal: mapping.reversal_types, other: mapping.other_types })
      : bySign,
    time: needed(mapping.time),
    clock: optional(mapping.clock),
    zone: optional(mapping.zone),
    amount: needed(mapping.amount),
    scale: mapping.minor_units ? "minor" : undefined,
    currency: optional(mapping.currency) ?? mapping.fixed_currency ?? "",
    reference: optional(mapping.reference),
    payments: [optional(mapping.payment)],
    actionId: optional(mapping.action_id),
  };
}
