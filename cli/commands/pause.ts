import { knownNames, listPauses, type PauseReply, pause, resume } from "@/lib/server/features/pauses/pauses";
import { columns, defineCommand, UsageError } from "../command";
import { remoteServer } from "../remote";

const THEN = { deny: "denied", require_approval: "sent to a person" };

const lineOf = ({ id, holds, then, paused_at, reason }: PauseReply): string[] => [
  id,
  holds,
  THEN[then],
  paused_at,
  reason ?? "",
];

export const commands = [
  defineCommand({
    name: "pause",
    summary: "Hold every change that matches, including approved ones that have not begun",
    options: {
      reason: { value: "TEXT", required: true, help: "why, for the log and for those who see the pause" },
      agent: { value: "ID", help: "only this agent's" },
      "agent-version": { value: "VERSION", help: "only this version's" },
      tool: { value: "NAME", help: "only this tool's, such as payments or payments.create_refund" },
      operation: { value: "NAME", help: "only this operation's" },
      kind: { value: "KIND", help: "only those of this kind" },
      tenant: { value: "ID", help: "only this tenant's" },
      all: { help: "every change in the workspace" },
      then: { value: "OUTCOME", help: "deny (default) or require_approval" },
    },
    async run({ caller, options }) {
      const { reason, then, all, agent, "agent-version": agent_version, tool, operation, kind, tenant } = options;
      const match = { agent, agent_version, tool, operation, kind, tenant_id: tenant };
      if (all === Object.values(match).some((value) => value !== undefined)) {
        throw new UsageError("Give either --all, or what to pause, such as --agent or --tool.");
      }
      const [server, request] = [remoteServer(), { ...match, reason, then }];
      const paused = await (server ? server<PauseReply>("POST", "/pauses", request) : pause(await caller(), request));
      const lines = [
        `Paused ${paused.holds}: each is ${THEN[paused.then]}.`,
        `Resume with \`deedbook resume ${paused.id}\`.`,
      ];
      for (const [field, known] of Object.entries(server ? {} : await knownNames(await caller()))) {
        const name = match[field as keyof typeof match];
        if (name && !known.includes(name)) lines.push(`No recent call has the ${field} "${name}". Check its spelling.`);
      }
      return { json: paused, text: lines.join("\n") };
    },
  }),
  defineCommand({
    name: "pauses",
    summary: "List the pauses in force",
    async run({ caller }) {
      const server = remoteServer();
      const items = server
        ? (await server<{ items: PauseReply[] }>("GET", "/pauses")).items
        : await listPauses(await caller());
      const table = columns([["ID", "HOLDS", "EACH IS", "SINCE", "REASON"], ...items.map(lineOf)]);
      return { json: { items }, text: items.length > 0 ? table : "Nothing is paused." };
    },
  }),
  defineCommand({
    name: "resume",
    args: "ID",
    summary: "End a pause. If a limit tripped it, that limit counts afresh",
    options: { reason: { value: "TEXT", help: "what was fixed, for the log" } },
    async run({ caller, args: [id = ""], options: { reason } }) {
      const server = remoteServer();
      const path = `/pauses/${encodeURIComponent(id)}${reason ? `?${new URLSearchParams({ reason })}` : ""}`;
      const resumed = await (server ? server<PauseReply>("DELETE", path) : resume(await caller(), id, reason));
      return { json: resumed, text: `Resumed ${resumed.holds}.` };
    },
  }),
];
