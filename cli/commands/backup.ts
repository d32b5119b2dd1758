import { plural } from "@/lib/domain/words";
import { backUp } from "@/lib/server/runtime/backup/backup";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "backup",
    summary: "Write every workspace and the keyring to one file, encrypted with the passphrase in DEEDBOOK_BACKUP_KEY",
    options: { out: { value: "FILE", required: true, help: "where to write it" } },
    async run({ caller, options, progress }) {
      await caller();
      const result = await backUp(options.out, (table) => progress(`Backing up ${table}`));
      const size = `${(result.bytes / 1e6).toFixed(1)} MB`;
      return { json: result, text: `Backed up ${plural(result.events, "event")} to ${result.file} (${size}).` };
    },
  }),
];
