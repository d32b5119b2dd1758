import { rotateKeys } from "@/lib/server/features/proof/rotate";
import { config } from "@/lib/server/platform/config";
import { keyringPath, publicKeys } from "@/lib/server/platform/keyring";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "keyring",
    summary: "Print the public key that checks this install's checkpoints and exports",
    async run({ caller }) {
      await caller();
      const keys = publicKeys();
      const current = keys.at(-1) ?? "";
      return { json: { public_key: current, earlier_public_keys: keys.slice(0, -1) }, text: current };
    },
  }),
  defineCommand({
    name: "keyring rotate",
    summary: "Make new evidence and signing keys, keeping the old ones for what is old",
    options: { reason: { value: "TEXT", help: "why, for the auditors' page" } },
    async run({ options, caller }) {
      await caller();
      const rotated = await rotateKeys(options.reason);
      const next = `Give it to your auditors, make a new backup, and copy ${keyringPath(config().home)} to any other node now.`;
      return { json: rotated, text: `The new public key is ${rotated.public_key}\n${next}` };
    },
  }),
];
