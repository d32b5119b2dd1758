import { type Options, stringify } from "csv-stringify/sync";
import { toMajor } from "@/lib/domain/money";
import type { Money } from "@/sdk/src/contract";

/** Money is written as a plain decimal, so give its currency a column of its own. */
export type CsvCell = string | number | boolean | Date | Money | null | undefined;

/** Each heading, with how to get its cell from a row. */
export type CsvColumns<Row> = Record<string, (row: Row) => CsvCell>;

const ROWS_PER_CHUNK = 500;

const OPTIONS: Options = {
  record_delimiter: "windows",
  escape_formulas: true,
  // Unquoted, "a;=1+1" becomes two cells in a spreadsheet that splits on semicolons.
  quoted_string: true,
  cast: {
    // Some spreadsheets trim a cell before they look for a formula.
    string: (text) => text.trimStart(),
    boolean: String,
    date: (date) => date.toISOString(),
    object: (money) => ({ value: toMajor(money as unknown as Money), escape_formulas: false }),
  },
};

/** CSV text, a chunk at a time, in which no cell can run as a formula. */
export async function* csvChunks<Row>(
  columns: CsvColumns<Row>,
  rows: AsyncIterable<Row> | Iterable<Row>,
): AsyncGenerator<string> {
  // Without a byte-order mark, Excel does not read the file as UTF-8.
  yield stringify([Object.keys(columns)], { ...OPTIONS, bom: true });
  const cells = Object.values(columns);
  let chunk: CsvCell[][] = [];
  for await (const row of rows) {
    if (chunk.push(cells.map((cell) => cell(row))) < ROWS_PER_CHUNK) continue;
    yield stringify(chunk, OPTIONS);
    chunk = [];
  }
  if (chunk.length > 0) yield stringify(chunk, OPTIONS);
}

/** A download that reads its rows only as fast as the client takes them. Authorize before calling it. */
export function csvResponse<Row>(
  name: string,
  columns: CsvColumns<Row>,
  rows: AsyncIterable<Row> | Iterable<Row>,
): Response {
  const chunks = csvChunks(columns, rows);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    async cancel() {
      await chunks.return(undefined);
    },
  });
  const headers = {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": `attachment; filename="${name.replace(/[^\w-]+/g, "-")}.csv"`,
    "cache-control": "no-store",
  };
  return new Response(body, { headers });
}
