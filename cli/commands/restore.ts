import { plural } from "@/lib/domain/words";
import { describeGap } from "@/lib/server/runtime/backup/closed-gate";
import { type RestoreResult, restore } from "@/lib/server/runtime/backup/restore";
import { closeInstall } from "@/lib/server/runtime/install";
import { defineCommand } from "../command";

const NEXT_STEPS = `The gate is closed, because the log may have forgotten attempts made after the backup.
Check those with your providers, and revoke again any key or person that was revoked since.
Then run \`deedbook gate open\` in each workspace.`;

function report({ backup_at, events, workspaces }: RestoreResult): string {
  const gaps = workspaces.map((gap) => [`Workspace ${gap.name}:`, ...describeGap(gap)].join("\n  "));
  return [`Restored ${plural(events, "event")}, as they were at ${backup_at}.`, ...gaps, NEXT_STEPS].join("\n\n");
}

export const commands = [
  defineCommand({
    name: "restore",
    args: "FILE",
    summary: "Restore a backup with the passphrase in DEEDBOOK_BACKUP_KEY, replay later erasures, and close the gate",
    options: { replace: { help: "overwrite an install that already has a log" } },
    async run({ args: [file = ""], options, progress }) {
      try {
        const result = await restore(file, { ...options, onTable: (table) => progress(`Restoring ${table}`) });
        return { json: result, text: report(result) };
      } finally {
        await closeInstall();
      }
    },
  }),
];
