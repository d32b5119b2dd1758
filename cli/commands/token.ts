import { createToken } from "@/lib/server/features/access/credentials";
import { type Command, defineCommand } from "../command";
import { credentialCommands } from "../credentials";

export const commands: Command[] = [
  defineCommand({
    name: "token create",
    args: "EMAIL",
    summary: "Make an API token with a member's roles and grants. It is printed this once",
    options: { name: { value: "TEXT", help: "what it is for" } },
    async run({ args: [email = ""], options: { name }, caller }) {
      const made = await createToken(await caller(), { email, name });
      return { json: made, text: made.token };
    },
  }),
  ...credentialCommands("token"),
];
