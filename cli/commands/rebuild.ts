import { plural } from "@/lib/domain/words";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "rebuild",
    summary: "Remake the workspace's read tables from its log. The workspace takes no writes meanwhile",
    async run({ caller, progress }) {
      const result = await rebuild(await caller(), (done, total) => progress(`Rebuilt ${done} of ${total} events`));
      return { json: result, text: `Rebuilt the read tables from ${plural(result.events, "event")}.` };
    },
  }),
];
