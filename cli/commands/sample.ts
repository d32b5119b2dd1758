import { storeOf } from "@/db/store";
import { activeMember } from "@/lib/server/features/access/roster";
import { openSample } from "@/lib/server/features/sample";
import { type Command, defineCommand } from "../command";

export const commands: Command[] = [
  defineCommand({
    name: "sample",
    summary: "Make a sample workspace: two months of a shop's support agent",
    options: { user: { value: "EMAIL", help: "a member who gets every role and grant in the sample" } },
    async run({ options, caller, progress }) {
      const command = await caller();
      const member = options.user ? await activeMember(storeOf(command.workspace), options.user) : undefined;
      const { name } = await openSample(command, member?.id, (done, total) => {
        progress(`Playing conversation ${done + 1} of ${total}`);
      });
      const next = member
        ? `${member.email} holds every role and grant in it.`
        : `Give it to someone with --user EMAIL, or read its double refund:\n  deedbook explain 10492 --workspace ${name}`;
      return { json: { workspace: name }, text: `The workspace "${name}" is ready. ${next}` };
    },
  }),
];
