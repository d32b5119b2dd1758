import { and, asc, type GetColumnData, isNotNull, sql } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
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

/** Exact ids and aliases come from the read tables, which never lag and which outlive erasure. */
export async function exactHits(workspace: Workspace, typed: readonly string[], limit: number): Promise<Hit[]> {
  const [store, keys] = [storeOf(workspace), keysOf(workspace)];
  const forms = [...new Set([...typed, ...typed.map(searchForm)])];
  const wanted = forms.map((form) => keys.id(form));
  const anAction = () => store.select({ actionKey: actions.key }).from(byKey(actions));
  const aTrace = () => store.select({ traceKey: traces.key }).from(byKey(traces));
  const { actionKey, traceKey, conversationKey } = events;
  const found = await Promise.all([
    anAction().where(anyOf(actions.key, wanted)).then(as("action_id")),
    aTrace().where(anyOf(traces.key, wanted)).then(as("trace_id")),
    aTrace()
      .where(anyOf(traces.conversationKey, wanted))
      .orderBy(asc(traces.firstSeq))
      .limit(limit)
      .then(as("conversation_id")),
    store
      .select({ conversationKey: conversations.key })
      .from(conversations)
      .where(anyOf(conversations.key, wanted))
      .then(as("conversation_id")),
    store
      .select({ actionKey, traceKey, conversationKey })
      .from(events)
      .where(
        anyOf(
          events.dedupeKey,
          forms.map((id) => keys.event("reported", id)),
        ),
      )
      .then(as("event_id")),
    anAction()
      .where(and(isNotNull(actions.refs), sql`${actions.refs} && ${sql.param(typed.map(keys.label))}::text[]`))
      .then(as("external_reference")),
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

const byTheirKey = <Row extends { key: Key }>(rows: Row[]): Map<Key, Row> => new Map(rows.map((row) => [row.key, row]));

/** An event may not know its own trace or conversation. The read tables do. */
export async function placed(workspace: Workspace, hits: readonly Hit[]): Promise<Placed[]> {
  if (hits.length === 0) return [];
  const store = storeOf(workspace);
  const actionRows = byTheirKey(
    await store
      .select(ACTION)
      .from(actions)
      .where(
        anyOf(
          actions.key,
          hits.flatMap((hit) => hit.actionKey ?? []),
        ),
      ),
  );
  const inActions = hits.map((hit) => {
    const action = valueAt(actionRows, hit.actionKey);
    return { ...hit, action, traceKey: action?.traceKey ?? hit.traceKey };
  });
  const traceRows = byTheirKey(
    await store
      .select()
      .from(traces)
      .where(
        anyOf(
          traces.key,
          inActions.flatMap((hit) => hit.traceKey ?? []),
        ),
      ),
  );
  const inTraces = inActions.map((hit) => {
    const trace = valueAt(traceRows, hit.traceKey);
    return {
      ...hit,
      trace,
      conversationKey: hit.action?.conversationKey ?? hit.conversationKey ?? trace?.conversationKey,
    };
  });
  const conversationRows = byTheirKey(
    await store
      .select()
      .from(conversations)
      .where(
        anyOf(
          conversations.key,
          inTraces.flatMap((hit) => hit.conversationKey ?? []),
        ),
      ),
  );
  return inTraces.map((hit) => ({ ...hit, conversation: valueAt(conversationRows, hit.conversationKey) }));
}
