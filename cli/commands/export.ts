import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { formatCount, plural } from "@/lib/domain/words";
import { exportLog } from "@/lib/server/features/proof/export";
import { writeWhole } from "@/lib/server/platform/drafts";
import { publicKeys } from "@/lib/server/platform/keyring";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "export",
    summary: "Write the log, a period or one trace to a file that verifies offline",
    options: {
      out: { value: "FILE", required: true, help: "where to write the JSON Lines" },
      trace: { value: "ID", help: "only this trace, or the trace of this action" },
      from: { value: "WHEN", help: "only what happened from this UTC day, or RFC 3339 time" },
      to: { value: "WHEN", help: "only what happened up to the end of this UTC day, or before this time" },
      reason: { value: "TEXT", help: "why, for the auditors' page" },
    },
    async run({ options: { out, trace, from, to, reason }, caller, progress }) {
      const onProgress = (done: number, total: number) =>
        progress(`Exported ${formatCount(done)} of ${plural(total, "event")}`);
      const events = await writeWhole(out, async (draft) => {
        // Made first, so that a path which cannot be written logs no export.
        await writeFile(draft, "", { flag: "wx", mode: 0o600 });
        const chunks = await exportLog(await caller(), { scope: { trace, from, to }, reason, onProgress });
        await pipeline(chunks, createWriteStream(draft, { flush: true }));
        return chunks.events;
      });
      const key = publicKeys().at(-1);
      return {
        json: { file: out, events, public_key: key },
        text: `Exported ${plural(events, "event")} to ${out}. Anyone can check it with:\n  deedbook verify ${out} --public-key ${key}\nSend the key apart from the file.`,
      };
    },
  }),
];
