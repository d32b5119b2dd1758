import { createKey } from "@/lib/server/features/access/credentials";
import { type Command, commaList, defineCommand } from "../command";
import { credentialCommands } from "../credentials";

export const commands: Command[] = [
  defineCommand({
    name: "key create",
    summary: "Make a key for an agent. It is printed this once",
    options: {
      can: { value: "A,A", required: true, help: "what it may do: gate, record, read" },
      scopes: { value: "S,S", help: "the tool scopes that it holds" },
      agent: { value: "ID", help: "the only agent that it can speak as" },
      name: { value: "TEXT", help: "what it is for" },
    },
    async run({ options: { can, scopes, agent, name }, caller }) {
      const made = await createKey(await caller(), { can: commaList(can), scopes: commaList(scopes), agent, name });
      return { json: made, text: made.key };
    },
  }),
  ...credentialCommands("key"),
];
