import { Readable } from "node:stream";
import { sql } from "@/db/client";
import { emptyReport } from "@/lib/domain/import-report";
import { importFile } from "@/lib/server/features/import/import-file";

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Imports text or bytes as a file, and returns the report. */
export async function importContent(caller, content, name = "file.jsonl") {
  const report = emptyReport();
  await importFile(caller, name, Readable.from([Buffer.from(content)]), report);
  return report;
}

/** A workspace's rows of the actions table, in the order of arrival. */
export const actionRows = async ({ workspace }) => [
  ...(await sql()`select * from actions where workspace_id = ${workspace.id} order by first_seq`),
];

export const tally = (values) =>
  values.reduce((counts, value) => Object.assign(counts, { [value]: (counts[value] ?? 0) + 1 }), {});
