import { plural } from "@/lib/domain/words";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { defineCommand } from "../command";

const PROGRESS = {
  replaying: ["Replayed", "events"],
  mending: ["Replaced", "rows"],
  indexing: ["Indexed", "events"],
};

export const commands = [
  defineCommand({
    name: "rebuild",
    summary: "Remake the workspace's read tables from its log, while it goes on working",
    async run({ caller, progress }) {
      const result = await rebuild(await caller(), (stage, done, total) => {
        const [verb, things] = PROGRESS[stage];
        progress(`${verb} ${done} of ${total} ${things}`);
      });
      return { json: result, text: `Rebuilt the read tables from ${plural(result.events, "event")}.` };
    },
  }),
];
