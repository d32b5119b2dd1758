import { compileCatalogue, type Tool, type ToolEntry } from "@/lib/domain/catalogue";
import { type EntryName, isEntry, withEntry } from "@/lib/domain/catalogue-changes";
import { toolName } from "@/lib/domain/words";
import { isPaused } from "@/lib/server/core/gate/pause";
import { type Settings, settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, notFound, Refusal } from "@/lib/server/platform/errors";
import { type Applied, applyCatalogue, catalogueVersions } from "./catalogue";
import { suggestCatalogue } from "./suggest";

// Each edit makes a new version of the whole catalogue. `basedOn` is the version that the editor was looking at.

export function compileEntry(draft: unknown): Tool {
  const compiled = compileCatalogue({ tools: [draft] });
  if ("problems" in compiled)
    throw invalid(compiled.problems.map(({ message }) => message.replace(/^tools\.0\./, "")).join("\n"));
  const { tool, operation } = compiled.catalogue.entries[0] as ToolEntry;
  return compiled.catalogue.find(tool, operation) as Tool;
}

async function entriesInForce(caller: Caller): Promise<ToolEntry[]> {
  authorize(caller, "tools:manage");
  return (await settingsOf(caller.workspace)).catalogue.entries;
}

async function applyTools(caller: Caller, tools: unknown[], basedOn: number): Promise<Applied> {
  const { source } = (await settingsOf(caller.workspace)).catalogue;
  return applyCatalogue(caller, { ...source, tools }, { basedOn });
}

export async function saveEntry(
  caller: Caller,
  draft: unknown,
  { basedOn, isNew }: { basedOn: number; isNew: boolean },
): Promise<Applied> {
  const entries = await entriesInForce(caller);
  const { entry } = compileEntry(draft);
  if (isNew && entries.some((old) => isEntry(entry, old))) {
    throw new Refusal(409, "tool_exists", `${toolName(entry)} is in the catalogue already. Edit that entry instead.`);
  }
  return applyTools(caller, withEntry(entries, entry), basedOn);
}

export async function removeEntry(caller: Caller, name: EntryName, basedOn: number): Promise<Applied> {
  const tools = (await entriesInForce(caller)).filter((entry) => !isEntry(name, entry));
  return applyTools(caller, tools, basedOn);
}

/** The drafts for tools that have been called but have no entry, with what a person should check in them. */
export async function draftEntries(caller: Caller): Promise<{ drafts: ToolEntry[]; notes: string[] }> {
  const { tools, added, notes } = await suggestCatalogue(caller);
  return { drafts: tools.slice(tools.length - added.length), notes };
}

/** Takes the drafts as they were on screen, since newer calls may have changed what would be drafted now. */
export async function addEntries(caller: Caller, drafts: unknown[], basedOn: number): Promise<Applied> {
  return applyTools(caller, [...(await entriesInForce(caller)), ...drafts], basedOn);
}

export async function restoreVersion(caller: Caller, version: number, basedOn: number): Promise<Applied> {
  const old = (await catalogueVersions(caller)).find((one) => one.version === version);
  if (!old) throw notFound("catalogue version");
  return applyCatalogue(caller, { tools: old.tools }, { basedOn });
}

/** What must be resumed for this entry's calls to run again, if it is paused. */
export function pausedAs(settings: Settings, { tool, operation }: EntryName): EntryName | undefined {
  return [{ tool }, { tool, operation }].find((name) => isPaused(settings, name));
}
