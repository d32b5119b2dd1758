import { seenOf, type Told, toldIn } from "@/lib/domain/call-seen";
import type { Tool } from "@/lib/domain/catalogue";
import { type Detail, type Draft, type Key, proposalIn } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/gate/policy";
import { narrowScopes } from "@/lib/domain/policy";
import type { Caller } from "@/lib/server/platform/caller";
import type { Json } from "@/sdk/src/contract";
import { holdsIn } from "../limits/pauses";
import { originalsOf } from "../log/evidence";
import { loadActions } from "../log/read";
import type { Settings } from "../log/settings";

/** Undefined once the proposal's detail is gone, so that a rule that reads it asks a person. */
export async function storedTold(caller: Caller, key: Key): Promise<Told | undefined> {
  const proposal = proposalIn((await loadActions(caller, [key]))[0]?.events ?? []);
  if (!proposal?.detail) return undefined;
  const originals = (await originalsOf(caller.workspace, [proposal])).get(proposal.envelope.seq);
  return toldIn(proposal.detail, originals?.fields);
}

interface Named {
  tool?: string;
  operation?: string;
  scopes?: readonly string[];
}

export const toolOf = ({ catalogue }: Settings, { tool, operation }: Named): Tool | undefined =>
  tool === undefined ? undefined : catalogue.find(tool, operation);

/** A key is held to its own scopes. A person who reopens or edits an action acts within the action's. */
export const scopesHeld = (caller: Caller, tool: Tool | undefined): readonly string[] =>
  caller.kind === "key" ? caller.scopes : [tool?.entry.scope ?? ""];

/** `draft` is the event that carries the input, and `input` the original. */
export function callOf(
  caller: Caller,
  settings: Settings,
  named: Named,
  input: Json,
  { event, detail }: Pick<Draft<"action.proposed" | "tool.attempt.started">, "event"> & { detail?: Detail | null },
  told: Told | undefined,
): Call {
  const tool = toolOf(settings, named);
  const both = { whole: input, shown: detail?.input ?? null };
  const isKnown = told !== undefined || !tool?.reads("call");
  return {
    tool,
    input: both,
    seen: isKnown ? seenOf(tool, named, both, told ?? toldIn(detail), event.amount) : undefined,
    version: settings.catalogue.version,
    scopes: narrowScopes(scopesHeld(caller, tool), named.scopes),
    holds: holdsIn(settings),
  };
}
