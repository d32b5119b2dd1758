import { isDeepStrictEqual } from "node:util";
import { and, eq, isNull, or } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { traces } from "@/db/schema/read";
import { byKey, urgentStore } from "@/db/store";
import { type Told, toldIn } from "@/lib/domain/call-seen";
import type { Detail, Key, LogEvent, LoggedEvent } from "@/lib/domain/envelope";
import type { Proposal } from "@/lib/domain/gate/propose";
import { inOrder } from "@/lib/domain/order";
import { bothLimits, limitAfter } from "@/lib/domain/policy";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import type { JsonObject, Source } from "@/sdk/src/contract";
import type { Redacted } from "@/sdk/src/redact/index";
import { parseEnvelope } from "../log/fields";
import { conversationIdOf } from "../log/read";
import type { Settings } from "../log/settings";
import { callOf } from "./call";
import { type Fields, gateDraft } from "./calls";

const findConversation = compiled((given: Given<{ traceKey: Key }>) =>
  query
    .select({ key: traces.conversationKey, id: conversationIdOf(traces.conversationKey) })
    .from(byKey(traces))
    .where(eq(traces.key, given.traceKey)),
);

/** The conversation that the log knows a trace to belong to. */
export async function conversationOfTrace({ workspace }: Caller, traceId: string): Promise<string | undefined> {
  const [row] = await findConversation(urgentStore(workspace), { traceKey: keysOf(workspace).id(traceId) });
  return row?.key ? shownId(row.id, row.key) : undefined;
}

const findHandoffs = compiled((given: Given<{ traceKey: Key | null; conversationKey: Key | null }>) =>
  query
    .select({ envelope: events.envelope, traceKey: events.traceKey })
    .from(byKey(events))
    .where(
      and(
        or(eq(events.traceKey, given.traceKey), eq(events.conversationKey, given.conversationKey)),
        isNull(events.actionKey),
        eq(events.eventType, "handoff.recorded"),
      ),
    ),
);

/** The scopes that a proposal is limited to: its own, less any that the handoffs to its agent left out. */
export async function scopeLimit(
  { workspace }: Caller,
  { trace_id, conversation_id, agent, scopes }: Fields,
): Promise<string[] | undefined> {
  if (agent?.id === undefined || (trace_id ?? conversation_id) === undefined) return scopes;
  const keys = keysOf(workspace);
  const keyOf = (id: string | undefined): Key | null => (id === undefined ? null : keys.id(id));
  const place = { traceKey: keyOf(trace_id), conversationKey: keyOf(conversation_id) };
  const handoffs = (await findHandoffs(urgentStore(workspace), place))
    .filter(({ traceKey }) => traceKey === null || traceKey === place.traceKey)
    .map(({ envelope }) => parseEnvelope<"handoff.recorded">(envelope));
  return bothLimits(scopes, limitAfter(inOrder(handoffs), keys.label(agent.id)));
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
  return { draft, call: callOf(caller, settings, fields, fields.input ?? null, draft, toldIn(detail, draft.evidence)) };
}

const INHERITED_FIELDS = [
  "conversation_key",
  "trace_key",
  "tenant_key",
  "on_behalf_key",
  "on_behalf_names",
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

/** The originals of the masked values that a successor has inherited, so that its rules compare what its predecessor's did. */
function originalsAmong(told: Told | undefined, detail: Detail): JsonObject {
  const { whole = {}, shown = {} } = (told ?? {}) as Partial<Redacted<JsonObject>>;
  const isInherited = (field: string): boolean =>
    field !== "target" &&
    whole[field] !== shown[field] &&
    isDeepStrictEqual(shown[field], detail[field as keyof Detail]);
  return Object.fromEntries(Object.entries(whole).filter(([field]) => isInherited(field)));
}

/** The same request with another call, under a new id. Unless `call` names a tool, it is the original's. */
export function prepareSuccessor(
  caller: Caller,
  settings: Settings,
  original: LoggedEvent<"action.proposed">,
  call: Fields,
  inherited: Told | undefined,
  source?: Source,
): Proposal {
  const { envelope: was } = original;
  const told: Detail = original.detail ?? {};
  const { tool, operation } = call.tool === undefined ? was : call;
  const fields = { ...call, action_id: newId("act"), tool, operation, scopes: bothLimits(was.scopes, call.scopes) };
  const { draft } = prepareProposal(caller, settings, fields, source);
  const event: LogEvent<"action.proposed"> = {
    ...draft.event,
    ...pick(was, INHERITED_FIELDS),
    supersedes_key: was.action_key,
  };
  const detail: Detail = {
    ...draft.detail,
    ...pick(told, INHERITED_DETAIL),
    metadata: draft.detail?.metadata ?? told.metadata,
    supersedes: shownId(told.action_id, was.action_key),
  };
  event.customer_key ??= was.customer_key;
  if (event.customer_key === was.customer_key) detail.customer_id = told.customer_id;
  const evidence = { ...originalsAmong(inherited, detail), ...draft.evidence };
  const successor = { event, detail, evidence };
  return {
    draft: successor,
    call: callOf(caller, settings, fields, fields.input ?? null, successor, toldIn(detail, evidence)),
  };
}
