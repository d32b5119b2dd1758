import { and, gt, max, ne } from "drizzle-orm";
import { actionCounts } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { CatalogueSource, ToolEntry } from "@/lib/domain/catalogue";
import { draftEntry, type SeenTool } from "@/lib/domain/catalogue-draft";
import { toolName } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { callOf, recentActions } from "../coverage/recent-calls";

/** The catalogue in force, with the drafts after its tools, so that it can be applied as it is. */
export interface Suggestion extends CatalogueSource {
  /** The names of the drafts. */
  added: string[];
  /** What a person should fill in. */
  notes: string[];
}

interface Unlisted {
  tool: string;
  operation: string;
  lastDay: string | null;
}

const CALLS_SAMPLED = 12;
const MOST_DRAFTS = 500;

async function sample(caller: Caller, { tool, operation, lastDay }: Unlisted): Promise<SeenTool> {
  const loaded = await recentActions(caller, { tool, operation, lastDay }, CALLS_SAMPLED);
  return {
    tool,
    operation: operation || undefined,
    calls: loaded.map(callOf),
    // The gate gives every attempt an idempotency key, so only a reported one says anything.
    leftTraces: loaded.some(({ row }) => row.refs !== null || (row.hasIdempotencyKey && !row.gated)),
  };
}

/** The tools that have been called, and that no entry covers. */
export async function unlistedTools(caller: Caller): Promise<Unlisted[]> {
  authorize(caller, "log:read");
  const { catalogue } = await settingsOf(caller.workspace);
  const { tool, operation, day } = actionCounts;
  const seen = await storeOf(caller.workspace)
    .select({ tool, operation, lastDay: max(day) })
    .from(actionCounts)
    .where(and(ne(tool, ""), gt(actionCounts.actions, 0)))
    .groupBy(tool, operation)
    .orderBy(tool, operation);
  return seen.filter((one) => !catalogue.find(one.tool, one.operation));
}

/** Drafts an entry for each tool that is not in the catalogue, but has been called or is `offered` by a server. */
export async function suggestCatalogue(caller: Caller, offered: SeenTool[] = []): Promise<Suggestion> {
  authorize(caller, "log:read");
  const { catalogue } = await settingsOf(caller.workspace);
  const unlisted = await unlistedTools(caller);

  const suggestion: Suggestion = { ...catalogue.source, tools: [...catalogue.entries], added: [], notes: [] };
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

/** Only the drafts, with what a person should check in them. */
export async function draftEntries(caller: Caller): Promise<{ drafts: ToolEntry[]; notes: string[] }> {
  const { tools, added, notes } = await suggestCatalogue(caller);
  return { drafts: tools.slice(tools.length - added.length), notes };
}
