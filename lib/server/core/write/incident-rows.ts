import { and, eq, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { bulkInsert } from "@/db/bulk";
import { anyOf } from "@/db/queries";
import { incidentMarks, incidentSteps, incidents } from "@/db/schema/incidents";
import { byKey, type Store } from "@/db/store";
import { type Envelope, ofType } from "@/lib/domain/envelope";
import { INCIDENT_EVENTS, type IncidentEventType } from "@/lib/domain/incidents/model";
import type { Projection } from "./projection";

const bearsOnIncidents = ofType(...INCIDENT_EVENTS, "pause.resumed");

const putMarks = bulkInsert(incidentMarks, {
  conflict: { target: [incidentMarks.incidentId, incidentMarks.subject, incidentMarks.key, incidentMarks.workspaceId] },
});

async function applyMarks(store: Store, { seq, data }: Envelope<"incident.marked">): Promise<void> {
  const { incident_id: incidentId, of: subject, mark, keys, part_of = seq } = data;
  if (mark) {
    const rows = keys.map((key) => ({ incidentId, subject, key, mark, seq: part_of }));
    await putMarks(store, rows);
    return;
  }
  const ofIncident = and(eq(incidentMarks.incidentId, incidentId), eq(incidentMarks.subject, subject));
  await store.delete(byKey(incidentMarks)).where(and(ofIncident, anyOf(incidentMarks.key, keys)));
}

function changedBy(event: Envelope<IncidentEventType>): PgUpdateSetSource<typeof incidents> | undefined {
  switch (event.event_type) {
    case "incident.renamed":
      return { titleSeq: event.seq };
    case "incident.scoped":
      return { filter: event.data.filter ?? null };
    case "incident.closed":
      return { closedAt: new Date(event.recorded_at) };
    case "incident.reopened":
      return { closedAt: null };
    case "incident.trace_chosen": {
      const { trace, choice } = event.data;
      function list(name: "added" | "removed"): SQL {
        const others = sql`array_remove(${incidents[name]}, ${trace}::text)`;
        return choice === name ? sql`array_append(${others}, ${trace}::text)` : others;
      }
      return { added: list("added"), removed: list("removed") };
    }
    default:
      return undefined;
  }
}

function open(store: Store, { seq, by = "", recorded_at, data }: Envelope<"incident.opened">): PromiseLike<unknown> {
  const { incident_id: id, filter, traces: added, pause_id: pauseId, limit_id: limitId } = data;
  const opening = { seq, openedAt: new Date(recorded_at), openedBy: by, titleSeq: seq, pauseId, limitId };
  return store.insert(incidents).values({ id, ...opening, filter, added, removed: [] });
}

async function applyStep(store: Store, event: Envelope<IncidentEventType>): Promise<void> {
  const { seq, event_type: type } = event;
  const incidentId = event.data.incident_id;
  const marked = type === "incident.marked" ? event.data : undefined;
  const count = marked?.keys.length ?? 0;
  const changes = changedBy(event);
  await Promise.all([
    type === "incident.opened" && open(store, event),
    type === "incident.marked" && applyMarks(store, event),
    changes && store.update(incidents).set(changes).where(eq(incidents.id, incidentId)),
    store
      .insert(incidentSteps)
      .values({ incidentId, seq: marked?.part_of ?? seq, type, count })
      .onConflictDoUpdate({
        target: [incidentSteps.workspaceId, incidentSteps.incidentId, incidentSteps.seq],
        set: { count: sql`${incidentSteps.count} + ${count}` },
      }),
  ]);
}

/** What an agent does once a person has resumed it is no part of the incident that its limit opened. */
async function endPeriod(store: Store, { data, recorded_at }: Envelope<"pause.resumed">): Promise<void> {
  if (!data.limit) return;
  await store
    .update(incidents)
    .set({ filter: sql`jsonb_build_object('to', ${recorded_at}::text) || ${incidents.filter}` })
    .where(eq(incidents.pauseId, data.id));
}

export const incidentProjection: Projection = {
  wants: ({ events }) => events.some(bearsOnIncidents),
  async apply(store, { events }) {
    for (const { envelope } of events.filter(bearsOnIncidents)) {
      await (envelope.event_type === "pause.resumed" ? endPeriod(store, envelope) : applyStep(store, envelope));
    }
  },
};
