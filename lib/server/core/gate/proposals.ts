import { sql } from "@/db/client";
import type { Detail, Key, LogEvent, LoggedEvent } from "@/lib/domain/envelope";
import type { Proposal } from "@/lib/domain/gate/propose";
import { inOrder } from "@/lib/domain/order";
import { bothLimits, limitAfter, narrowScopes, type Policy, policyFor } from "@/lib/domain/policy";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import type { Json, Source } from "@/sdk/src/contract";
import { parseEnvelope } from "../log/fields";
import type { Settings } from "../log/settings";
import { type Fields, gateDraft } from "./calls";
import { isPaused } from "./pause";

type Named = Pick<Fields, "tool" | "operation">;

/** A key is held to its own scopes. A person who reopens or edits an action acts within the action's. */
export function policyOn(
  caller: Caller,
  settings: Settings,
  call: Named & { scopes?: readonly string[] },
  input: Json,
): Policy {
  const tool = settings.catalogue.find(call.tool ?? "", call.operation);
  const held = caller.kind === "key" ? caller.scopes : [tool?.entry.scope ?? ""];
  const circumstances = {
    version: settings.catalogue.version,
    scopes: narrowScopes(held, call.scopes),
    paused: isPaused(settings, call),
  };
  return policyFor(tool, { input: { whole: input, shown: input } }, circumstances);
}

/** The conversation that the log knows a trace to belong to. */
export async function conversationOfTrace({ workspace }: Caller, traceId: string): Promise<string | undefined> {
  const [row] = await sql()<{ key: Key; conversationId: string | null }[]>`
    select c.key, c.conversation_id from traces t join conversations c on c.key = t.conversation_key
    where t.key = ${keysOf(workspace).id(traceId)} and t.workspace_id + 0 = ${workspace.id}`;
  return row && shownId(row.conversationId, row.key);
}

/** The scopes that a proposal is limited to: its own, less any that the handoffs to its agent left out. */
export async function scopeLimit(
  { workspace }: Caller,
  { trace_id, conversation_id, agent, scopes }: Fields,
): Promise<string[] | undefined> {
  if (agent?.id === undefined || (trace_id ?? conversation_id) === undefined) return scopes;
  const keys = keysOf(workspace);
  const rows = await sql()<{ envelope: string }[]>`
    select envelope from events
    where (trace_key = ${keys.id(trace_id ?? "")} or (conversation_key = ${keys.id(conversation_id ?? "")} and trace_key || '' is null))
      and action_key is null and workspace_id + 0 = ${workspace.id} and event_type = 'handoff.recorded'`;
  const handoffs = inOrder(rows.map(({ envelope }) => parseEnvelope<"handoff.recorded">(envelope)));
  return bothLimits(scopes, limitAfter(handoffs, keys.label(agent.id)));
}

export function prepareProposal(caller: Caller, settings: Settings, fields: Fields, source?: Source): Proposal {
  const draft = gateDraft(caller, settings, "action.proposed", fields, source);
  const { event, detail = {} } = draft;
  if (event.tool !== fields.tool || event.operation !== fields.operation) {
    throw invalid("tool and operation must each be at most 512 bytes, and hold no secret or personal data.");
  }
  const unhashed = settings.catalogue.find(fields.tool ?? "", fields.operation)?.unhashed ?? [];
  if (unhashed.length > 0) event.unhashed = unhashed;
  detail.consequence ??= `Run ${toolName(event)}${detail.target ? ` on ${detail.target}` : ""}`;
  return { draft, policy: policyOn(caller, settings, fields, fields.input ?? null) };
}

const INHERITED_FIELDS = [
  "conversation_key",
  "trace_key",
  "tenant_key",
  "on_behalf_key",
  "compensates_key",
  "agent",
] as const;
const INHERITED_DETAIL = [
  "conversation_id",
  "trace_id",
  "tenant_id",
  "run_id",
  "job_id",
  "on_behalf_of",
  "actor",
  "request",
  "compensates",
] as const;

const pick = <T, Name extends keyof T>(from: T, names: readonly Name[]): Partial<T> =>
  Object.assign({}, ...names.map((name) => ({ [name]: from[name] })));

/** The same request with another call, under a new id. Unless `call` names a tool, it is the original's. */
export function prepareSuccessor(
  caller: Caller,
  settings: Settings,
  original: LoggedEvent<"action.proposed">,
  call: Fields,
  source?: Source,
): Proposal {
  const { envelope: was } = original;
  const told: Detail = original.detail ?? {};
  const { tool, operation } = call.tool === undefined ? was : call;
  const fields = { ...call, action_id: newId("act"), tool, operation, scopes: bothLimits(was.scopes, call.scopes) };
  const { draft, policy } = prepareProposal(caller, settings, fields, source);
  const event: LogEvent<"action.proposed"> = {
    ...draft.event,
    ...pick(was, INHERITED_FIELDS),
    supersedes_key: was.action_key,
  };
  const detail: Detail = {
    ...draft.detail,
    ...pick(told, INHERITED_DETAIL),
    supersedes: shownId(told.action_id, was.action_key),
  };
  event.customer_key ??= was.customer_key;
  if (event.customer_key === was.customer_key) detail.customer_id = told.customer_id;
  return { draft: { event, detail, evidence: draft.evidence }, policy };
}
