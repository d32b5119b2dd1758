import type { Answer } from "@/lib/domain/oversight/request";
import type { Trait } from "@/lib/domain/traits";
import type { FindingKind, State } from "@/sdk/src/contract";

export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** A path with its query. Empty values are left out, and a list repeats its name. */
export function withQuery(path: string, query: Query = {}): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const one of [value].flat()) {
      if (one !== undefined && one !== null && one !== "") params.append(name, String(one));
    }
  }
  return params.size > 0 ? `${path}?${params}` : path;
}

/** What /actions can be narrowed by. The names are those of `GET /api/v1/actions`. */
export type ActionQuery = {
  state?: State | readonly State[];
  tool?: string | readonly string[];
  operation?: string | readonly string[];
  kind?: string | readonly string[];
  agent?: string | readonly string[];
  agent_version?: string | readonly string[];
  gated?: boolean;
  /** True for reads alone, false for all but reads. */
  read?: boolean;
  /** It was attempted more than once. */
  retried?: boolean;
  /** One of its attempts ended unknown, even if that was settled later. */
  was_unknown?: boolean;
  /** It has all of these traits. */
  is?: Trait | readonly Trait[];
  /** It has none of these. */
  is_not?: Trait | readonly Trait[];
  currency?: string;
  finding?: FindingKind | readonly FindingKind[];
  customer_id?: string;
  /** All that concerns a customer, or a target. Give its alias. */
  for_customer?: string;
  about?: string;
  tenant_id?: string;
  incident_id?: string;
  /** What became of an action that needed a person. */
  answer?: Answer | readonly Answer[];
  target?: string;
  conversation_id?: string;
  trace_id?: string;
  /** A UTC day (`2026-07-15`, both ends included) or an RFC 3339 time (`to` excluded). */
  from?: string;
  to?: string;
};

export type ConversationQuery = Pick<ActionQuery, "state" | "finding" | "agent" | "for_customer" | "from" | "to">;

/** A browser takes `.` and `..` in a path for folders. A tab, which no id can hold, keeps them apart. */
const segment = (id: string): string => encodeURIComponent(/^\.\.?$/.test(id) ? `${id}\t` : id);

export const unpadded = (id: string): string => id.replace(/\t$/, "");

/** The id in a page's path, which Next leaves encoded. */
export const idInPath = (part: string): string => unpadded(decodeURIComponent(part));

export const messageAnchor = (seq: number): string => `message-${seq}`;

/** The element id of an action on its trace's page. */
export const actionAnchor = (actionId: string): string => `action-${segment(actionId)}`;

/** Every page's address. Wherever an id is taken, its alias (`~key`) works too. */
export const links = {
  trace: (traceId: string): string => `/traces/${segment(traceId)}`,
  /** The trace that holds an action, at that action. The trace's id need not be known. */
  action: (actionId: string): string => `/traces/${segment(actionId)}#${actionAnchor(actionId)}`,
  /** `at` is a message's place in the log, and opens the part that holds it. */
  conversation: (conversationId: string, { at }: { at?: number } = {}): string =>
    `/conversations/${segment(conversationId)}${at === undefined ? "" : `?at=${at}#${messageAnchor(at)}`}`,
  approval: (actionId: string): string => withQuery("/approvals", { action: actionId }),
  finding: (findingId: string): string => `/findings/${segment(findingId)}`,
  /** Give the alias: a customer's id may be personal data. */
  customer: (alias: string): string => `/customers/${segment(alias)}`,
  target: (alias: string): string => `/targets/${segment(alias)}`,
  incident: (id: string, view?: Query): string => withQuery(`/incidents/${segment(id)}`, view),
  /** The form for a new one, on what the actions list's query names, or on `{ trace }`. */
  newIncident: (on?: Query): string => withQuery("/incidents/new", on),
  agent: (name: string): string => `/agents/${segment(name)}`,
  actions: (query?: ActionQuery): string => withQuery("/actions", query),
  conversations: (query?: ConversationQuery): string => withQuery("/conversations", query),
  search: (q: string): string => withQuery("/search", { q }),
};

export type ListName = "actions" | "conversations" | "findings";

/** A whole list, filtered and sorted as its page is. */
export const csvOf = (list: ListName, query: Query): string => withQuery(`/lists/${list}/csv`, query);
