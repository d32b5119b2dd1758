import { and, eq, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { detailOf } from "@/lib/server/core/log/bounded";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { inTurn } from "@/lib/server/platform/turns";
import { eventsOfTrace, type SpanEvent, sightingOf, type Trace, tracesOf } from "@/lib/sources/otlp/events";
import type { Sighting } from "@/lib/sources/otlp/nesting";
import type { Span } from "@/lib/sources/otlp/span";
import { isStranger, unreadCallsOf, unreadSpan } from "@/lib/sources/otlp/strangers";
import type { Unread } from "@/lib/sources/values";
import type { IngestReply, Rejection } from "@/sdk/src/contract";

export interface SpansReply extends IngestReply {
  /** An index is that of a span. */
  rejected: (Rejection & Unread)[];
  /** Spans of no known convention, from traces that gave nothing. They may be harmless. */
  ignored: Span[];
}

/** How long before a span, or after it, another span of the same call may have started. */
const NEARBY_MS = 60_000;

/** A limit keeps each step an index look-up, whatever the planner believes of a table that is growing fast. */
const UNLIMITED = Number.MAX_SAFE_INTEGER;

const findAttempts = compiled((given: Given<{ windows: string }>) => {
  const action = query
    .select({ key: actions.key })
    .from(byKey(actions))
    .where(
      sql`${actions.traceKey} = trace.key and extract(epoch from ${actions.at}) * 1000 between trace.since and trace.until`,
    )
    .limit(UNLIMITED)
    .as("action");
  const attempt = query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(byKey(events))
    .where(
      and(
        eq(events.actionKey, action.key),
        eq(events.eventType, "tool.attempt.finished"),
        eq(events.source, "reported"),
      ),
    )
    .limit(UNLIMITED)
    .as("attempt");
  const detail = detailOf(attempt.seq);
  return query
    .select({ id: sql<string>`trace.id`, envelope: attempt.envelope, body: detail.body })
    .from(sql`json_to_recordset(${given.windows}::text::json) as trace (id text, key text, since float8, until float8)`)
    .crossJoinLateral(action)
    .crossJoinLateral(attempt)
    .crossJoinLateral(detail);
});

/** For each trace, its stored tool spans from around the time of the new ones. */
async function storedSightings(workspace: Workspace, traces: readonly Trace[]): Promise<Map<string, Sighting[]>> {
  const keys = keysOf(workspace);
  const windows = traces.map(({ id, toolSpans }) => ({
    id,
    key: keys.id(id),
    since: toolSpans.reduce((first, span) => Math.min(first, span.startMs), Number.MAX_SAFE_INTEGER) - NEARBY_MS,
    until: toolSpans.reduce((last, span) => Math.max(last, span.endMs), 0) + NEARBY_MS,
  }));
  const stored = new Map<string, Sighting[]>(traces.map(({ id }) => [id, []]));
  if (traces.length === 0) return stored;
  const rows = await findAttempts(storeOf(workspace), { windows: JSON.stringify(windows) });
  for (const row of rows) {
    const sighting = sightingOf(toLoggedEvent(row));
    if (sighting) stored.get(row.id)?.push(sighting);
  }
  return stored;
}

/** Records the tool calls among the spans, and what the others tell of their traces. */
export async function recordSpans(
  caller: Caller,
  spans: readonly Span[],
  { history = false } = {},
): Promise<SpansReply> {
  authorize(caller, "events:record");
  const { workspace } = caller;
  const traces = tracesOf(spans);
  const withCalls = traces.filter((trace) => trace.toolSpans.length > 0);

  // An MCP client and its server may report one call at the same moment. The second must see what the first stored.
  const { mapped, made, reply } = await inTurn(
    withCalls.map((trace) => `${workspace.id} ${trace.id}`),
    async () => {
      const stored = await storedSightings(workspace, withCalls);
      const mapped = traces.map((trace) => ({ trace, ...eventsOfTrace(trace, stored.get(trace.id) ?? []) }));
      const made = mapped.flatMap(({ events }) => events);
      return {
        mapped,
        made,
        reply: await recordEvents(
          caller,
          made.map(({ event }) => event),
          { history },
        ),
      };
    },
  );

  // A span that comes again among other spans may learn more from them. It is still the same span.
  const refused = reply.rejected.filter(({ code }) => code !== "event_id_conflict");
  const unread = new Map(traces.flatMap(unreadCallsOf));
  for (const { index, code, message } of refused) {
    const { span } = made[index] as SpanEvent;
    unread.set(span, { ...unreadSpan(span, message), code });
  }
  const silent = mapped.filter(({ trace, events }) => events.length + trace.toolSpans.length === 0);
  return {
    accepted: reply.accepted,
    duplicates: mapped.reduce(
      (sum, { resent }) => sum + resent,
      reply.duplicates + reply.rejected.length - refused.length,
    ),
    rejected: spans.flatMap((span, index) => (unread.has(span) ? { ...(unread.get(span) as Unread), index } : [])),
    ignored: silent.flatMap(({ trace }) =>
      [...trace.spans.values()].filter((span) => !unread.has(span) && isStranger(span)),
    ),
  };
}
