import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { sql } from "@/db/client";
import { emptyReport } from "@/lib/domain/import-report";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { importFile } from "@/lib/server/features/import/import-file";
import { newWorkspace } from "./people";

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

/** What frameworks recorded. `record/remake.sh` there makes those in `story` and `paused` again. */
export const SAMPLES = "tests/fixtures/frameworks";

export const importSample = ({ operator }, name) => importContent(operator, readFileSync(`${SAMPLES}/${name}`));

/** A workspace whose catalogue has the samples' `refund`, with these changes. */
export async function shop(changes = {}) {
  const team = await newWorkspace();
  const [refund, ...others] = JSON.parse(readFileSync(`${SAMPLES}/tools.json`, "utf8")).tools;
  await applyCatalogue(team.operator, { tools: [{ ...refund, ...changes }, ...others] });
  return team;
}
