import { plural } from "@/lib/domain/words";
import { requireSecondFactor, waiveSecondFactor } from "@/lib/server/features/access/factor-policy";
import { resetFactor } from "@/lib/server/features/access/second-factor";
import { type Command, defineCommand } from "../command";

export const commands: Command[] = [
  defineCommand({
    name: "second-factor require",
    summary: "Open the workspace to no password alone, and revoke the tokens that were made with one",
    async run({ caller }) {
      const revoked = await requireSecondFactor(await caller());
      const tokens = revoked > 0 ? ` Revoked ${plural(revoked, "token")} made without one.` : "";
      return { json: { required: true, tokens_revoked: revoked }, text: `A second factor is required.${tokens}` };
    },
  }),
  defineCommand({
    name: "second-factor waive",
    summary: "Stop requiring a second factor in the workspace",
    async run({ caller }) {
      await waiveSecondFactor(await caller());
      return { json: { required: false }, text: "A second factor is not required. Those who have one still use it." };
    },
  }),
  defineCommand({
    name: "second-factor reset",
    args: "EMAIL",
    summary: "Remove the second factor of someone who has lost both app and recovery codes",
    async run({ args: [email = ""], caller }) {
      await resetFactor(await caller(), email);
      return { json: { reset: email }, text: `${email} is signed out, and signs in next with their password alone.` };
    },
  }),
];
