import { createWorkspace, listWorkspaces } from "@/lib/server/core/workspaces";
import { type Command, defineCommand } from "../command";

export const commands: Command[] = [
  defineCommand({
    name: "workspace add",
    args: "NAME",
    summary: "Make a workspace, with its own members, keys, tools and log",
    async run({ args: [given = ""], caller }) {
      await caller();
      const { name } = await createWorkspace(given);
      const next = `deedbook user add EMAIL --role admin --workspace ${name}`;
      return { json: { name }, text: `Made the workspace ${name}. Give it an admin with:\n  ${next}` };
    },
  }),
  defineCommand({
    name: "workspace list",
    summary: "List the workspaces",
    async run({ caller }) {
      await caller();
      const items = (await listWorkspaces()).map(({ name, sample }) => ({ name, sample }));
      return { json: { items }, text: items.map(({ name }) => name).join("\n") };
    },
  }),
];
