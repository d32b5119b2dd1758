import { and, desc, eq, lte, or, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, events, evidence } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { byKey, type Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { addTo } from "@/lib/domain/collections";
import type { Detail, Envelope, Key } from "@/lib/domain/envelope";
import type { RecordedCall } from "@/lib/domain/facts";
import { foldAction } from "@/lib/domain/fold";
import { endOf, type Telling, tellingOf } from "@/lib/domain/telling";
import type { Workspace } from "@/lib/server/platform/caller";
import type { Redacted } from "@/sdk/src/redact/index";
import { openEvidence } from "./evidence";
import { parseEnvelope } from "./fields";
import { contextOf } from "./read";

// The recent calls of a conversation or a trace, with their originals, for rules that read facts. Past any of these
// bounds the older calls are left out, and a fact that is not found is then unknown, not absent.

const MOST_ACTIONS = 1000;
const MOST_EVENTS = 3000;
const MOST_PAYLOAD_BYTES = 4 * 1024 * 1024;

export interface ThreadQuestion {
  by: "conversationKey" | "traceKey" | "key";
  key: Key;
  /** The tools whose results are wanted. Changes that have a target come too, without theirs. */
  sources: string[];
  /** The tools whose inputs are wanted. */
  judged?: string[];
  /** Leaves out the actions that have changed since this event. */
  upTo?: number;
}

const literal = (count: number): SQL => sql.raw(String(count));

const reader = (by: ThreadQuestion["by"]) =>
  compiled((given: Given<Required<Omit<ThreadQuestion, "by">>>) => {
    const { key, tool, kind, targetKey, traceKey, conversationKey, agentId, agentVersion, lastSeq } = actions;
    const age = sql<number>`row_number() over (order by ${lastSeq} desc)`.as("age");
    const recent = query
      .select({ key, tool, kind, targetKey, traceKey, conversationKey, agentId, agentVersion, age })
      .from(byKey(actions))
      .where(and(eq(actions[by], given.key), lte(lastSeq, given.upTo)))
      .orderBy(desc(lastSeq))
      .limit(MOST_ACTIONS + 1)
      .as("recent");
    const [isSource, isJudged] = [anyOf(recent.tool, given.sources), anyOf(recent.tool, given.judged)];
    const isChange = sql`(${recent.kind} is distinct from 'read' and ${recent.targetKey} is not null)`;
    const isOneTooMany = sql<boolean>`${recent.age} > ${literal(MOST_ACTIONS)}`;
    const own = query
      .select({ seq: events.seq, eventType: events.eventType, envelope: events.envelope })
      .from(byKey(events))
      .where(eq(events.actionKey, recent.key))
      .limit(MOST_EVENTS + 1)
      .as("own");
    const isWanted = sql`(${isJudged} or (${isSource} and ${own.eventType} = 'tool.attempt.finished'))`;
    const body = sql`${query
      .select({ body: details.body })
      .from(details)
      .where(and(eq(details.seq, own.seq), isWanted))}`;
    const sealed = sql`${query
      .select({ sealed: evidence.sealed })
      .from(evidence)
      .where(and(eq(evidence.seq, own.seq), isWanted))}`;
    const model = sql<string | null>`${query
      .select({ model: traces.model })
      .from(byKey(traces))
      .where(and(eq(traces.key, recent.traceKey), isJudged))}`;
    const layers = query
      .select({ body: body.as("body"), sealed: sealed.as("sealed") })
      .from(sql`(select) as once`)
      .limit(1)
      .as("layers");
    const bytes = sql`coalesce(octet_length(${layers.body}), 0) + coalesce(octet_length(${layers.sealed}), 0)`;
    const spent = sql`sum(${bytes}) over (order by ${recent.age} rows unbounded preceding)`;
    const fits = sql<boolean>`(${spent} <= ${literal(MOST_PAYLOAD_BYTES)} and not ${isOneTooMany})`;
    return query
      .select({
        key: recent.key,
        conversationKey: recent.conversationKey,
        agentId: recent.agentId,
        agentVersion: recent.agentVersion,
        model,
        fits,
        envelope: own.envelope,
        body: sql<string | null>`case when ${fits} then ${layers.body} end`,
        sealed: sql<Buffer | null>`case when ${fits} then ${layers.sealed} end`,
      })
      .from(recent)
      .crossJoinLateral(own)
      .crossJoinLateral(layers)
      .where(or(isSource, isJudged, isChange, isOneTooMany))
      .orderBy(recent.age)
      .limit(MOST_EVENTS + 1);
  });

const READERS = { conversationKey: reader("conversationKey"), traceKey: reader("traceKey"), key: reader("key") };

type Row = Awaited<ReturnType<typeof READERS.traceKey>>[number];

export interface ThreadAction {
  action: Action;
  envelopes: Envelope[];
  telling: Telling;
  call: RecordedCall;
  /** An event's detail, as shown and with its originals. Undefined if it was not asked for, or is gone. */
  layersOf(envelope: Envelope): Redacted<Detail> | undefined;
}

export interface Thread {
  actions: ThreadAction[];
  /** Older actions were left out. */
  more: boolean;
  /** What it took to load, in the measure of events of an ordinary size. */
  weight: number;
}

function toThreadAction(workspace: Workspace, rows: Row[]): ThreadAction {
  const envelopes = rows.map(({ envelope }) => parseEnvelope(envelope));
  const action = foldAction(envelopes, contextOf(rows[0]));
  const telling = tellingOf(envelopes);

  function layersOf(envelope: Envelope): Redacted<Detail> | undefined {
    const { body, sealed } = rows[envelopes.indexOf(envelope)] as Row;
    if (body === null) return undefined;
    const shown = JSON.parse(body) as Detail;
    // Once the evidence has expired, a masked value stays masked, and no rule can evaluate it.
    return { shown, whole: sealed ? { ...shown, ...JSON.parse(openEvidence(workspace, sealed)) } : shown };
  }

  const { answered } = telling;
  const answer = answered && layersOf(answered);
  const [whole, shown] = [answer?.whole.output, answer?.shown.output];
  const call: RecordedCall = {
    ...recordedCallOf(action, telling),
    output: whole === undefined || shown === undefined ? undefined : { whole, shown },
    gone: answer === undefined && answered?.output_bytes !== undefined,
  };
  return { action, envelopes, telling, call, layersOf };
}

export function recordedCallOf(action: Action, telling: Telling): RecordedCall {
  const { key, tool = "", operation, kind, targetKey, attempts } = action;
  const began = Date.parse(attempts[0]?.startedAt ?? action.at);
  return { key, tool, operation, kind, targetKey, began: action.timed ? began : undefined, ...endOf(action, telling) };
}

export async function readThread(store: Store, workspace: Workspace, question: ThreadQuestion): Promise<Thread> {
  const { by, key, sources, judged = [], upTo = Number.MAX_SAFE_INTEGER } = question;
  const rows = await READERS[by](store, { key, sources, judged, upTo });
  const cut = rows.findIndex(({ fits }, place) => !fits || place === MOST_EVENTS);
  const byAction = new Map<Key, Row[]>();
  let weight = 0;
  for (const row of cut < 0 ? rows : rows.slice(0, cut)) {
    if (row.key !== rows[cut]?.key) addTo(byAction, row.key, row);
    weight += 1 + ((row.body?.length ?? 0) + (row.sealed?.length ?? 0)) / 1024;
  }
  return { actions: [...byAction.values()].map((own) => toThreadAction(workspace, own)), more: cut >= 0, weight };
}
