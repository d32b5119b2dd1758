import { sql } from "@/db/client";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { draftEntry, type SeenTool } from "@/lib/domain/catalogue-draft";
import type { Key } from "@/lib/domain/envelope";
import { fieldsOf } from "@/lib/domain/envelope";
import { toolName } from "@/lib/domain/words";
import { loadActions } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";

export interface Suggestion {
  /** The catalogue in force and then the drafts, so that it can be applied as it is. */
  tools: ToolEntry[];
  /** The names of the drafts. */
  added: string[];
  /** What a person should fill in. */
  notes: string[];
}

interface Unlisted {
  tool: string;
  operation: string;
  lastDay: string;
}

const CALLS_SAMPLED = 12;
const MOST_DRAFTS = 500;

async function sample(caller: Caller, { tool, operation, lastDay }: Unlisted): Promise<SeenTool> {
  const rows = await sql()<{ key: Key }[]>`
    select key from actions
    where workspace_id = ${caller.workspace.id} and tool = ${tool} and coalesce(operation, '') = ${operation}
      and at < (${lastDay}::text::date + 1)::timestamp at time zone 'UTC'
      and at >= (${lastDay}::text::date - 6)::timestamp at time zone 'UTC'
    order by at desc, first_seq desc limit ${CALLS_SAMPLED}`;
  const loaded = await loadActions(
    caller,
    rows.map((row) => row.key),
  );
  return {
    tool,
    operation: operation || undefined,
    calls: loaded.map(({ events }) => ({
      input: events.find(({ detail }) => detail?.input !== undefined)?.detail?.input,
      output: events.find(({ envelope }) => fieldsOf(envelope).result === "succeeded")?.detail?.output,
    })),
    // The gate gives every attempt an idempotency key, so only a reported one says anything.
    leftTraces: loaded.some(({ row }) => row.refs !== null || (row.hasIdempotencyKey && !row.gated)),
  };
}

/** Drafts an entry for each tool that is not in the catalogue, but has been called or is `offered` by a server. */
export async function suggestCatalogue(caller: Caller, offered: SeenTool[] = []): Promise<Suggestion> {
  authorize(caller, "log:read");
  const { catalogue } = await settingsOf(caller.workspace);
  const seen = await sql()<Unlisted[]>`
    select tool, operation, max(day)::text as last_day from action_counts
    where workspace_id = ${caller.workspace.id} and tool <> '' and actions > 0
    group by tool, operation order by tool, operation`;
  const unlisted = seen.filter(({ tool, operation }) => !catalogue.find(tool, operation));

  const suggestion: Suggestion = { tools: [...catalogue.entries], added: [], notes: [] };
  const known = new Map(
    offered.filter((one) => !catalogue.find(one.tool, one.operation)).map((one) => [toolName(one), one]),
  );
  for (const tool of unlisted.slice(0, MOST_DRAFTS)) {
    const called = await sample(caller, tool);
    known.set(toolName(called), { ...known.get(toolName(called)), ...called });
  }
  for (const tool of known.values()) {
    const { entry, note } = draftEntry(tool);
    suggestion.tools.push(entry);
    suggestion.added.push(toolName(entry));
    if (note) suggestion.notes.push(`${toolName(entry)}: ${note}`);
  }
  if (unlisted.length > MOST_DRAFTS)
    suggestion.notes.push("More tools remain. Apply these, then ask for a draft again.");
  return suggestion;
}
