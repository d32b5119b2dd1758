import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { emptyReport, type ImportReport, linesOf, placeOf, summaryOf } from "@/lib/domain/import-report";
import { formatCount } from "@/lib/domain/words";
import { invalid } from "@/lib/server/platform/errors";
import { type Command, defineCommand } from "../command";

const REJECTIONS_PRINTED = 20;
const CHUNK_BYTES = 256 * 1024;

async function sizeOf(file: string): Promise<number> {
  await access(file, constants.R_OK);
  const stats = await stat(file);
  if (stats.isDirectory()) throw invalid(`${file} is a folder. Name the files in it, as in ${file}/*.jsonl.`);
  return stats.size;
}

function textOf(report: ImportReport): string {
  const lines = linesOf(report.rejected.slice(0, REJECTIONS_PRINTED), (one) => `${one.file}, ${placeOf(one)}`);
  const more = report.rejected_count - REJECTIONS_PRINTED;
  if (more > 0)
    lines.push(`… and ${formatCount(more)} more. --json lists the first ${formatCount(report.rejected.length)}.`);
  return [...lines, `Imported ${summaryOf(report)}`].join("\n");
}

export const commands: Command[] = [
  defineCommand({
    name: "import",
    args: "FILE…",
    summary: "Record events, chat transcripts, audit records or OTLP traces from files",
    async run({ args, caller: open, progress }) {
      // A mistyped name stops the command before anything is stored.
      const sizes = await Promise.all(args.map(sizeOf));
      const [caller, { importFile }, { catchUp }] = await Promise.all([
        open(),
        import("@/lib/server/features/import/import-file"),
        import("@/lib/server/features/search/index-maintenance"),
      ]);
      const report = emptyReport();
      for (const [index, file] of args.entries()) {
        const stream = createReadStream(file, { highWaterMark: CHUNK_BYTES });
        const size = sizes[index];
        const share = (): string => (size ? ` ${Math.floor((stream.bytesRead / size) * 100)}%` : "");
        const ticker = setInterval(() => progress(`${file}${share()}: ${summaryOf(report)}`), 200);
        await importFile(caller, file, stream, report).finally(() => clearInterval(ticker));
      }
      await catchUp(caller.workspace, {
        onProgress: (lag) => progress(`Indexing for search: ${formatCount(lag)} to go`),
      });
      return { json: report, text: textOf(report), failed: report.rejected_count > 0 };
    },
  }),
];
