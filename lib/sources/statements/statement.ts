import { hash } from "node:crypto";
import { sameMoney } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import { MADE_UP, type ProviderRow, reversalId } from "@/lib/domain/matching/model";
import { type ControlTotal, ControlTotals } from "@/lib/domain/matching/totals";
import { findHeader, type Header, MAPPED_FORMAT, mappedLayout } from "./header";
import { columnsOf, type Layout, simplify } from "./layout";
import type { Mapping } from "./mapping";
import { type Answers, NeedsAnswer } from "./problems";
import { type ReadRow, RowReader, UnreadableRow } from "./row";
import { dateOrderShown, decimalMarkShown } from "./spelling";
import { openTable, type Table, type TableRow, textOf } from "./table";

/** Unreadable rows past this many are counted but not listed. */
const LISTED_UNREADABLE = 1000;
const LISTED_TYPES = 20;

/** Rows that may be refunds, under a type that the reader does not know. */
export interface UnknownType {
  type: string;
  rows: number;
  firstLine: number;
}

/** What a file holds besides its refunds, so that a result can be tied back to it. */
export interface FileFacts {
  format: string;
  /** The rows below the header that are not empty. */
  rows: number;
  /** The rows that are not refunds, or that repeat one. */
  control: ControlTotal[];
  unreadableRows: number;
  unreadable: { line: number; cause: string }[];
  /** The times of its first and last rows, of any type. */
  span?: { first: number; last: number };
  unknownTypes?: UnknownType[];
  /** A mapping that was given for a file that is not recognised, to be saved for those with the same columns. */
  mapped?: { signature: string; mapping: Mapping };
}

export interface Statement {
  file: FileFacts;
  refunds: ProviderRow[];
  /** The zone that the file names. */
  timeZone?: string;
}

export interface ReadOptions extends Answers {
  /** Payments and action ids may name a customer, so only their keys are kept. References are kept as the log would. */
  keys: { id(id: string): Key; label(reference: string): string };
  /** The provider account, so that equal rows of two accounts get different ids. */
  account?: string;
  savedMapping?(signature: string): Promise<Mapping | undefined>;
  /** Ask for a mapping even if the file is recognised or has a saved one. */
  askMapping?: boolean;
  onProgress?(share: number): void;
}

async function* rowsBelow(table: Table, header: Header, onProgress?: (share: number) => void): AsyncIterable<TableRow> {
  for await (const row of table(onProgress)) if (row.line > header.line) yield row;
}

/** Collects a file's refunds, each once. */
class Refunds {
  readonly byId = new Map<string, ProviderRow>();
  private readonly alike = new Map<string, number>();

  constructor(
    private readonly options: ReadOptions,
    private readonly layout: Layout,
  ) {}

  /** For a file with no ids. It depends on no zone or optional column, and differs for equal rows of one file. */
  private madeUpId(content: unknown[]): string {
    const digest = hash("sha256", JSON.stringify(content), "base64url").slice(0, 16);
    const nth = (this.alike.get(digest) ?? 0) + 1;
    this.alike.set(digest, nth);
    return `${MADE_UP}${digest}_${nth}`;
  }

  /** False if an earlier row was the same refund. */
  add(line: number, { kind, at, wall, booked, refund }: Required<ReadRow>): boolean {
    const { keys, account } = this.options;
    const { amount, mayBeConverted } = refund;
    const reference = refund.reference && keys.label(refund.reference);
    const entryId = refund.id && keys.label(refund.id);
    const reversal = kind === "reversal";
    const paymentKeys = [...new Set(refund.payments)].map(keys.id);
    const ownId = entryId ?? reference ?? this.madeUpId([account, wall, booked.minor, booked.currency]);
    const id = reversal ? reversalId(ownId) : ownId;
    const earlier = this.byId.get(id);
    if (earlier) {
      if (this.layout.booksTwice || sameMoney(earlier.booked, booked)) return false;
      throw new UnreadableRow(`It has the id of line ${earlier.line}, with another amount.`);
    }
    const actionKey = refund.actionId === undefined ? undefined : keys.id(refund.actionId);
    this.byId.set(id, { line, reversal, id, reference, paymentKeys, actionKey, at, amount, mayBeConverted, booked });
    return true;
  }
}

const isRefundRow = (read: ReadRow): read is Required<ReadRow> => read.refund !== undefined;

function noteType(file: FileFacts, name: string, line: number): void {
  file.unknownTypes ??= [];
  const type = name.slice(0, 60);
  const known = file.unknownTypes.find((one) => one.type === type);
  if (known) known.rows += 1;
  else if (file.unknownTypes.length < LISTED_TYPES) file.unknownTypes.push({ type, rows: 1, firstLine: line });
}

async function readRows(table: Table, header: Header, layout: Layout, options: ReadOptions): Promise<Statement> {
  const width = header.cells.findLastIndex((cell) => textOf(cell) !== "") + 1;
  const reader = new RowReader(layout, width, options);
  const refunds = new Refunds(options, layout);
  const control = new ControlTotals();
  const file: FileFacts = { format: layout.format, rows: 0, control: [], unreadableRows: 0, unreadable: [] };
  const amountHeading = simplify(layout.amount.heading);
  let [first, last] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

  for await (const row of rowsBelow(table, header, options.onProgress)) {
    file.rows += 1;
    try {
      const isHeaderAgain = simplify(layout.amount(row.cells)) === amountHeading;
      const read: ReadRow = isHeaderAgain ? { kind: "other" } : reader.read(row);
      const { kind, booked, at } = read;
      if (!isRefundRow(read) || !refunds.add(row.line, read)) {
        const part = kind === "other" || kind === "unknown" ? kind : "repeated";
        control.add(part, booked?.currency ?? null, booked?.minor ?? 0);
      }
      if (kind === "unknown") noteType(file, options.keys.label(textOf(layout.type?.(row.cells))), row.line);
      if (at !== undefined) [first, last] = [Math.min(first, at), Math.max(last, at)];
    } catch (error) {
      if (!(error instanceof UnreadableRow)) throw error;
      if (file.unreadableRows++ < LISTED_UNREADABLE) file.unreadable.push({ line: row.line, cause: error.message });
    }
  }
  const mapping = header.layout ? undefined : options.mapping;
  return {
    file: {
      ...file,
      control: control.list(),
      span: first <= last ? { first, last } : undefined,
      mapped: mapping && { signature: header.signature, mapping },
    },
    refunds: [...refunds.byId.values()],
    timeZone: reader.ownZone,
  };
}

async function chooseLayout(header: Header, options: ReadOptions): Promise<Layout> {
  const saved = header.layout ? undefined : await options.savedMapping?.(header.signature);
  const mapping = options.mapping ?? saved;
  const layout = mapping ? mappedLayout(columnsOf(header.cells), mapping) : header.layout;
  if (layout && !options.askMapping) return layout;
  throw new NeedsAnswer({
    about: "mapping",
    columns: header.cells.map(textOf),
    sample: header.sample,
    saved,
    format: header.layout?.format,
  });
}

/** What the refunds that a mapping found say against it. The file is then read again, with this in mind. */
function doubtsOf({ format, type }: Layout, refunds: readonly ProviderRow[]): Partial<Layout> | undefined {
  if (format !== MAPPED_FORMAT) return undefined;
  if (type && refunds.length === 0) return { doubtsTypes: true };
  const withSign = (sign: number): number =>
    refunds.filter(({ reversal, booked }) => !reversal && Math.sign(booked.minor) === sign).length;
  const [negative, positive] = [withSign(-1), withSign(1)];
  return negative > 0 && positive > 0 ? { refundSign: positive > negative ? 1 : -1 } : undefined;
}

/** Reads a provider's export. Throws `NeedsAnswer` rather than guess, and `UnreadableFile` if it is no table. */
export async function readStatement(path: string, options: ReadOptions): Promise<Statement> {
  const table = await openTable(path);
  const header = await findHeader(table);
  const layout = await chooseLayout(header, options);
  const settled = { ...options };
  for (;;) {
    try {
      const statement = await readRows(table, header, layout, settled);
      const doubts = doubtsOf(layout, statement.refunds);
      return doubts ? await readRows(table, header, { ...layout, ...doubts }, settled) : statement;
    } catch (error) {
      // Before a person is asked, the rest of the file is.
      const about = error instanceof NeedsAnswer && error.question.about;
      if (about === "dateOrder") settled.dateOrder = await dateOrderShown(rowsBelow(table, header), layout);
      else if (about === "decimalMark") settled.decimalMark = await decimalMarkShown(rowsBelow(table, header), layout);
      else throw error;
      if (!settled[about]) throw error;
    }
  }
}
