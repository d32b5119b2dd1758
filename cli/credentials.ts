import { type Credential, listCredentials, revokeCredential } from "@/lib/server/features/access/credentials";
import { type Command, columns, defineCommand } from "./command";

const toJson = ({ id, name, email, abilities, scopes, agentId, createdAt, revokedAt }: Credential) => ({
  id,
  name,
  ...(email ? { email } : { can: abilities, scopes, agent: agentId }),
  created_at: createdAt,
  revoked_at: revokedAt,
});

const toRow = ({ id, hint, name, email, abilities, scopes, agentId, revokedAt }: Credential): string[] => [
  id,
  `…${hint}`,
  name ?? "",
  email ?? abilities.join(",") + (agentId ? ` as ${agentId}` : ""),
  scopes.join(","),
  revokedAt ? "revoked" : "active",
];

/** `list` and `revoke`, which are the same for keys and tokens. */
export const credentialCommands = (kind: "key" | "token"): Command[] => [
  defineCommand({
    name: `${kind} list`,
    summary: `List the workspace's ${kind}s`,
    async run({ caller }) {
      const found = await listCredentials(await caller(), kind);
      const text = columns(found.map(toRow)) || `No ${kind}s yet. \`deedbook ${kind} create\` makes one.`;
      return { json: { items: found.map(toJson) }, text };
    },
  }),
  defineCommand({
    name: `${kind} revoke`,
    args: "ID",
    summary: `Revoke a ${kind} at once, by its id or by the ${kind} itself`,
    async run({ args: [given = ""], caller }) {
      const id = await revokeCredential(await caller(), kind, given);
      return { json: { id, revoked: true }, text: `Revoked ${id}.` };
    },
  }),
];
