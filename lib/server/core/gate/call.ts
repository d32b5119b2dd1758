import type { Tool } from "@/lib/domain/catalogue";
import { type Detail, type Draft, type Key, proposalIn } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/gate/policy";
import { narrowScopes } from "@/lib/domain/policy";
import type { CallSeen } from "@/lib/domain/rules";
import type { Caller } from "@/lib/server/platform/caller";
import type { Json, JsonObject, Money } from "@/sdk/src/contract";
import type { Redacted } from "@/sdk/src/redact/index";
import { originalsOf } from "../log/evidence";
import { loadActions } from "../log/read";
import type { Settings } from "../log/settings";
import { isPaused } from "./pause";

const TOLD = ["customer_id", "tenant_id", "conversation_id", "on_behalf_of", "metadata"] as const;

/** What a proposal said besides its input, which rules read as `call`. */
export type Told = Redacted<Pick<CallSeen, (typeof TOLD)[number] | "target">>;

/** `evidence` holds the originals of the fields that `detail` does not show whole. */
export function toldIn(detail: Detail | null | undefined, evidence: JsonObject = {}): Told {
  const [shown, whole]: [JsonObject, JsonObject] = [{}, {}];
  for (const field of [...TOLD, "target"] as const) {
    const value = detail?.[field];
    if (value === undefined) continue;
    shown[field] = value;
    whole[field] = evidence[field] ?? value;
  }
  return { shown, whole };
}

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

/** What the catalogue works out from the input is worked out afresh, from the original and from what is shown of it. */
export function seenOf(
  tool: Tool | undefined,
  named: Named,
  input: Redacted,
  told: Told,
  amount?: Money,
): Redacted<CallSeen> {
  function side(name: keyof Redacted): CallSeen {
    const call = { input: input[name] };
    const own = { tool: named.tool, operation: named.operation, amount, ...told[name] };
    if (tool?.entry.target) own.target = tool.target(call) ?? own.target;
    if (tool?.entry.amount) own.amount = tool.amount({ input: input.whole }) ?? amount;
    const customer = tool?.customer({ input: input.shown });
    if (customer !== undefined && (own.customer_id ?? customer) === customer) own.customer_id = tool?.customer(call);
    return own;
  }
  return { whole: side("whole"), shown: side("shown") };
}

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
    paused: isPaused(settings, named),
  };
}
