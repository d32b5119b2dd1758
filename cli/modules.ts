import type { Command } from "./command";

type Entry = [summary: string, load: () => Promise<{ commands: Command[] }>];

/** Each command's first word. Its module is loaded only when it is called, so that short commands stay quick. */
export const MODULES: Record<string, Entry> = {
  serve: ["Run the pages, the API and the background jobs", () => import("./commands/serve")],
  sample: ["Make the sample workspace", () => import("./commands/sample")],
  workspace: ["Add and list workspaces", () => import("./commands/workspace")],
  user: ["Add, list and disable people", () => import("./commands/user")],
  "second-factor": ["Require a second factor, or reset someone's", () => import("./commands/second-factor")],
  key: ["Create, list and revoke agents' keys", () => import("./commands/key")],
  token: ["Create, list and revoke people's API tokens", () => import("./commands/token")],
  tools: ["Apply, try, test or draft the tool catalogue", () => import("./commands/tools")],
  pause: ["Hold an agent's, a tool's or all changes", () => import("./commands/pause")],
  pauses: ["List the pauses in force", () => import("./commands/pause")],
  resume: ["End a pause", () => import("./commands/pause")],
  import: ["Import events, transcripts or OTLP JSON", () => import("./commands/import")],
  explain: ["Tell a trace's story, from any kind of id", () => import("./commands/explain")],
  reconcile: ["Match a provider's statement against the log", () => import("./commands/reconcile")],
  export: ["Write the log out, with proofs", () => import("./commands/export")],
  verify: ["Check that the log or an export is whole", () => import("./commands/verify")],
  erase: ["Erase a customer's data", () => import("./commands/erase")],
  retention: ["Set how long detail and evidence are kept", () => import("./commands/retention")],
  keyring: ["Show the public key, and rotate keys", () => import("./commands/keyring")],
  drill: ["Rehearse failures against the gate", () => import("./commands/drill")],
  mcp: ["Put the gate in front of an MCP server", () => import("./commands/mcp")],
  backup: ["Write the database and the keyring to one encrypted file", () => import("./commands/backup")],
  restore: ["Restore a backup", () => import("./commands/restore")],
  gate: ["Show whether the gate is open, and open it after a restore", () => import("./commands/gate")],
  rebuild: ["Remake the read tables from the log", () => import("./commands/rebuild")],
};
