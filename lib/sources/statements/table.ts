import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { Duplex, pipeline } from "node:stream";
import type { TransformStream } from "node:stream/web";
import { detect } from "chardet";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import iconv from "iconv-lite";
import { UnreadableFile } from "./problems";

/** Only a spreadsheet has numbers and dates, and so no doubt about how they are spelled. */
export type Cell = string | number | Date;

export interface TableRow {
  /** The line on which the row starts, counting from 1. */
  line: number;
  cells: Cell[];
}

/** Reads the file's rows that are not empty, from the top, telling what share of it has been read. */
export type Table = (onProgress?: (share: number) => void) => AsyncIterable<TableRow> | Iterable<TableRow>;

/** A workbook is unpacked in memory, where CSV is streamed. */
const MAX_XLSX_MB = 10;
const HEAD_BYTES = 256 * 1024;
const ZIP_SIGNATURE = "504b0304";
const XLS_SIGNATURE = "d0cf11e0";

const CSV: Options = {
  ltrim: true,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: 1024 * 1024,
};

export const textOf = (cell: Cell | undefined): string =>
  cell instanceof Date ? cell.toISOString() : String(cell ?? "").trim();

const hasContent = (cells: readonly Cell[]): boolean => cells.some((cell) => textOf(cell) !== "");

/** How many cells lie in the largest block of equally wide rows. The true separator gives the most. */
function gridSize(head: string, delimiter: string): number {
  const cellsByWidth = new Map<number, number>();
  for (const { length } of parseText(head, { ...CSV, delimiter, to: 60, skip_records_with_error: true })) {
    if (length > 1) cellsByWidth.set(length, (cellsByWidth.get(length) ?? 0) + length);
  }
  return Math.max(0, ...cellsByWidth.values());
}

function csvTable(path: string, headBytes: Buffer, size: number): Table {
  // What starts as ASCII may go on as UTF-8.
  const encoding = (detect(headBytes) ?? "ASCII").replace("ASCII", "UTF-8");
  if (!iconv.encodingExists(encoding))
    throw new UnreadableFile("This is not text. Save it as CSV in UTF-8, or as XLSX.");
  const head = iconv.decode(headBytes, encoding);
  const [delimiter] = [",", ";", "\t", "|"].sort((a, b) => gridSize(head, b) - gridSize(head, a));
  return async function* (onProgress) {
    const file = createReadStream(path);
    let line = 0;
    const parser = parse({ ...CSV, delimiter });
    try {
      for await (const cells of pipeline(
        file,
        Duplex.fromWeb(iconv.decodeWebStream(encoding) as TransformStream),
        parser,
        () => {},
      ) as AsyncIterable<string[]>) {
        const first = line + 1;
        line = cells.reduce((last, cell) => (cell.includes("\n") ? last + cell.split("\n").length - 1 : last), first);
        if (first % 2000 === 0) onProgress?.(file.bytesRead / size);
        if (hasContent(cells)) yield { line: first, cells };
      }
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      throw new UnreadableFile(
        `After line ${line}, a quotation mark is never closed or a row is over 1 MB. Export the statement again.`,
      );
    }
  };
}

async function xlsxTable(path: string, size: number): Promise<Table> {
  if (size > MAX_XLSX_MB * 1024 * 1024) {
    throw new UnreadableFile(`An XLSX file may be up to ${MAX_XLSX_MB} MB. Save it as CSV, which has no limit.`);
  }
  const { default: readSheets } = await import("read-excel-file/node");
  const sheets = await readSheets(path).catch(() => {
    throw new UnreadableFile("This is not an XLSX workbook, or it is damaged. If it is a ZIP archive, unpack it.");
  });
  // A cover sheet or a pivot table often comes before the statement itself.
  const area = ({ data }: (typeof sheets)[number]): number => data.length * (data[0]?.length ?? 0);
  const rows = sheets.sort((a, b) => area(b) - area(a))[0]?.data ?? [];
  return function* () {
    for (const [index, row] of rows.entries()) {
      const cells = row.map((cell) => (typeof cell === "boolean" ? String(cell) : ((cell ?? "") as Cell)));
      if (hasContent(cells)) yield { line: index + 1, cells };
    }
  };
}

export async function openTable(path: string): Promise<Table> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES));
    const signature = buffer.toString("hex", 0, 4);
    if (signature === XLS_SIGNATURE) {
      throw new UnreadableFile("This is an old or password-protected Excel file. Save it as XLSX or CSV.");
    }
    if (signature === ZIP_SIGNATURE) return await xlsxTable(path, size);
    return csvTable(path, buffer.subarray(0, bytesRead), size);
  } finally {
    await file.close();
  }
}
