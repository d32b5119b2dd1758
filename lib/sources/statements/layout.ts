import { type Cell, textOf } from "./table";

/** `unknown` is a type that the reader has never heard of, where `other` is known to be no refund. */
export type RowKind = "refund" | "reversal" | "other" | "unknown";

/** A row's cell in a column, which is empty if the file has no such column. */
export type Column = ((cells: readonly Cell[]) => Cell) & { heading: string; index: number };

/** Where a format keeps each thing. */
export interface Layout {
  format: string;
  /** A heading or a footer that the format puts among its rows. */
  isFrame?(cells: readonly Cell[]): boolean;
  /** The column that says what a row is, which no row may leave empty. */
  type?: Column;
  kind(cells: readonly Cell[], minor: number): RowKind;
  /** One refund has two rows under one reference, and the later may be net of fees. */
  booksTwice?: boolean;
  /** What leaves the balance is negative, so a refund that is positive has come back. */
  isSigned?: boolean;
  /** For a mapped file whose refunds have both signs: that of most. Nothing says what the others mean. */
  refundSign?: number;
  /** For a mapped file in which no type is a refund's: any may be one, spelled in another way. */
  doubtsTypes?: boolean;
  time: Column;
  /** The time of day, where it has its own column. */
  clock?: Column;
  zone?: Column | string;
  /** The row's effect on the balance, unless `debit` has it. */
  amount: Column;
  /** What left the balance, written without a sign. */
  debit?: Column;
  /** Shows that money left, in a row that has no gross amount. */
  netDebit?: Column;
  /** For amounts with no sign: whether this row's left the balance. */
  isDebit?(cells: readonly Cell[]): boolean;
  /** Set when amounts are whole numbers: of each currency's smallest unit, or of hundredths even for yen. */
  scale?: "minor" | "hundredths";
  currency: Column | string;
  /** Set when `amount` is in the account's currency. The columns, if the file has them, give the customer's. */
  customer?: { amount?: Column; currency?: Column };
  /** Further numbers, which may show how this file spells them. */
  otherNumbers?: (Column | undefined)[];
  id?: Column;
  reference?: Column;
  /** A value of the reference column that is a payment's id instead. */
  isPayment?: RegExp;
  payments: (Column | undefined)[];
  actionId?: Column;
}

/** Letters and digits only, so that `Created (UTC)` is `created_utc`, and `Refund.` is `refund`. */
export const simplify = (cell: Cell | undefined): string =>
  textOf(cell)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** The first of these columns that the header has. */
export type FindColumn = (...headings: (string | undefined)[]) => Column | undefined;

export function columnsOf(header: readonly Cell[]): FindColumn {
  const names = header.map(simplify);
  return (...headings) => {
    const index = headings.map((heading) => (heading ? names.indexOf(simplify(heading)) : -1)).find((at) => at >= 0);
    if (index === undefined) return undefined;
    return Object.assign((cells: readonly Cell[]) => cells[index] ?? "", { heading: textOf(header[index]), index });
  };
}

/** The values of a type column, by what they mean. */
export type Types = Partial<Record<Exclude<RowKind, "unknown">, readonly string[]>>;

/** Tells a row's kind by the value of its type column. */
export function kindByType(type: Column, { refund = [], reversal = [], other = [] }: Types): Layout["kind"] {
  const kinds = new Map<string, RowKind>([
    ...other.map((value) => [simplify(value), "other"] as const),
    ...refund.map((value) => [simplify(value), "refund"] as const),
    ...reversal.map((value) => [simplify(value), "reversal"] as const),
  ]);
  return (cells) => kinds.get(simplify(type(cells))) ?? "unknown";
}
