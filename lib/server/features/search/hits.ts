import { and, asc, type GetColumnData, isNotNull, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import { valueAt } from "@/lib/domain/collections";
import { type Detail, fieldsOf, type Key } from "@/lib/domain/envelope";
import { excerptOf, type Matched, proseOf, searchForm } from "@/lib/domain/search-terms";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { storedPages } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { termsFor } from "./terms";

export interface Hit {
  matched: Matched;
  actionKey?: Key | null;
  traceKey?: Key | null;
  conversationKey?: Key | null;
  /** The event in which the index found it. */
  seq?: number;
  excerpt?: string;
}

const as =
  (matched: Matched) =>
  (rows: Omit<Hit, "matched">[]): Hit[] =>
    rows.map((row) => ({ ...row, matched }));

type Keys = Given<{ keys: Key[] }>;

const anAction = () => query.select({ actionKey: actions.key }).from(byKey(actions));
const aTrace = () => query.select({ traceKey: traces.key }).from(byKey(traces));

const isAction = compiled((given: Keys) => anAction().where(anyOf(actions.key, given.keys)));
const isTrace = compiled((given: Keys) => aTrace().where(anyOf(traces.key, given.keys)));
const isConversation = compiled((given: Keys) =>
  query.select({ conversationKey: conversations.key }).from(conversations).where(anyOf(conversations.key, given.keys)),
);
const isEvent = compiled((given: Keys) => {
  const { actionKey, traceKey, conversationKey, dedupeKey } = events;
  return query.select({ actionKey, traceKey, conversationKey }).from(byKey(events)).where(anyOf(dedupeKey, given.keys));
});
const firstTraces = compiled((given: Given<{ keys: Key[]; limit: number }>) =>
  aTrace().where(anyOf(traces.conversationKey, given.keys)).orderBy(asc(traces.firstSeq)).limit(given.limit),
);
const withReference = compiled((given: Given<{ references: string[] }>) =>
  anAction().where(and(isNotNull(actions.refs), sql`${actions.refs} && ${given.references}::text[]`)),
);

/** Exact ids and aliases come from the read tables, which never lag and which outlive erasure. */
export async function exactHits(workspace: Workspace, typed: readonly string[], limit: number): Promise<Hit[]> {
  const [store, digests] = [storeOf(workspace), keysOf(workspace)];
  const forms = [...new Set([...typed, ...typed.map(searchForm)])];
  const keys = forms.map((form) => digests.id(form));
  const found = await Promise.all([
    isAction(store, { keys }).then(as("action_id")),
    isTrace(store, { keys }).then(as("trace_id")),
    firstTraces(store, { keys, limit }).then(as("conversation_id")),
    isConversation(store, { keys }).then(as("conversation_id")),
    isEvent(store, { keys: forms.map((id) => digests.event("reported", id)) }).then(as("event_id")),
    withReference(store, { references: typed.map(digests.label) }).then(as("external_reference")),
  ]);
  return found.flat().slice(0, limit);
}

/** Where in each of these events one of the `forms`, or else the `words`, was found. Newest first. */
export async function hitsIn(
  workspace: Workspace,
  seqs: readonly number[],
  forms: readonly string[],
  words: readonly string[],
): Promise<Hit[]> {
  const terms = termsFor(workspace);
  const wanted = forms.map(terms.of);
  const hits: Hit[] = [];
  for await (const rows of storedPages(storeOf(workspace), seqs)) {
    for (const { seq, envelope, body, actionKey, traceKey, conversationKey } of rows) {
      if (body === null) continue;
      const detail: Detail = JSON.parse(body);
      // A hit is in the message when it is nowhere else, so the message's many words need no digest.
      const fields = terms.ofEvent(fieldsOf(parseEnvelope(envelope)), {
        ...detail,
        text: undefined,
        request: undefined,
      });
      const matched = wanted.map((term) => fields.get(term)).find(Boolean) ?? "text";
      const prose = matched === "text" ? proseOf(detail) : undefined;
      hits.push({ matched, actionKey, traceKey, conversationKey, seq, excerpt: prose && excerptOf(prose, words) });
    }
  }
  return hits.reverse();
}

const ACTION = {
  key: actions.key,
  id: actions.actionId,
  tool: actions.tool,
  operation: actions.operation,
  kind: actions.kind,
  state: actions.state,
  consequence: actions.consequence,
  findings: actions.findingKinds,
  amountMinor: actions.amountMinor,
  currency: actions.currency,
  paidMinor: actions.paidMinor,
  paidCurrency: actions.paidCurrency,
  traceKey: actions.traceKey,
  conversationKey: actions.conversationKey,
  at: actions.at,
  timed: actions.timed,
};

export interface Placed extends Hit {
  action?: { [Name in keyof typeof ACTION]: GetColumnData<(typeof ACTION)[Name]> };
  trace?: typeof traces.$inferSelect;
  conversation?: typeof conversations.$inferSelect;
}

/** Reads the rows that have these keys, and gives a way to find each. */
function rowsByKey<Row extends { key: Key }>(read: (store: Store, given: { keys: Key[] }) => Promise<Row[]>) {
  return async (store: Store, all: (Key | null | undefined)[]): Promise<Map<Key, Row>> => {
    const keys = [...new Set(all)].flatMap((key) => key ?? []);
    return new Map((keys.length > 0 ? await read(store, { keys }) : []).map((row) => [row.key, row]));
  };
}

const actionsByKey = rowsByKey(
  compiled((given: Keys) => query.select(ACTION).from(actions).where(anyOf(actions.key, given.keys))),
);
const tracesByKey = rowsByKey(
  compiled((given: Keys) => query.select().from(traces).where(anyOf(traces.key, given.keys))),
);
const conversationsByKey = rowsByKey(
  compiled((given: Keys) => query.select().from(conversations).where(anyOf(conversations.key, given.keys))),
);

/** An event may not know its own trace or conversation. The read tables do. */
export async function placed(workspace: Workspace, hits: readonly Hit[]): Promise<Placed[]> {
  const store = storeOf(workspace);
  const all = hits.map((hit): Placed => ({ action: undefined, trace: undefined, conversation: undefined, ...hit }));
  const actionRows = await actionsByKey(
    store,
    all.map(({ actionKey }) => actionKey),
  );
  for (const hit of all) {
    hit.action = valueAt(actionRows, hit.actionKey);
    hit.traceKey = hit.action?.traceKey ?? hit.traceKey;
  }
  const traceRows = await tracesByKey(
    store,
    all.map(({ traceKey }) => traceKey),
  );
  for (const hit of all) {
    hit.trace = valueAt(traceRows, hit.traceKey);
    hit.conversationKey = hit.action?.conversationKey ?? hit.conversationKey ?? hit.trace?.conversationKey;
  }
  const conversationRows = await conversationsByKey(
    store,
    all.map(({ conversationKey }) => conversationKey),
  );
  for (const hit of all) hit.conversation = valueAt(conversationRows, hit.conversationKey);
  return all;
}
