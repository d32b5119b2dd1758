import { describeGap, gateStatus, openGate } from "@/lib/server/runtime/backup/closed-gate";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "gate status",
    summary: "Say whether the gate is open, and what the last restore may have forgotten",
    async run({ caller }) {
      const status = await gateStatus(await caller());
      const last = status.last_restore;
      const lines = [status.open ? "The gate is open." : "The gate is closed. Open it with `deedbook gate open`."];
      if (last) lines.push(`A backup of ${last.backup_at} was restored at ${last.restored_at}.`, ...describeGap(last));
      return { json: status, text: lines.join("\n") };
    },
  }),
  defineCommand({
    name: "gate open",
    summary: "Open the gate, which a restore closes",
    options: { reason: { value: "TEXT", help: "what you checked, for the log" } },
    async run({ caller, options }) {
      await openGate(await caller(), options.reason);
      return { json: { open: true }, text: "The gate is open." };
    },
  }),
];
