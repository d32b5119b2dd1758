import { index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { Key } from "@/lib/domain/envelope";
import type { IncidentEventType, IncidentFilter, Mark, Marked } from "@/lib/domain/incidents/model";
import { instant, key, label, whole, workspaceId } from "./columns";

// Read tables, made from the `incident.*` events. Titles and notes stay in those events' erasable detail.

/** Its actions are not listed: they are whatever its filter and its chosen traces hold now. */
export const incidents = pgTable(
  "incidents",
  {
    workspaceId: workspaceId(),
    id: label().notNull(),
    /** The event that opened it. */
    seq: whole().notNull(),
    openedAt: instant().notNull(),
    openedBy: text().notNull(),
    /** Set if a limit opened it, by tripping this pause. */
    limitId: text(),
    pauseId: label(),
    /** The event whose detail holds its title. */
    titleSeq: whole().notNull(),
    filter: jsonb().$type<IncidentFilter>(),
    /** The keys of traces, or of actions that have no trace. */
    added: text().array().$type<Key[]>().notNull(),
    removed: text().array().$type<Key[]>().notNull(),
    closedAt: instant(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.id] }),
    index("incidents_by_time").on(t.workspaceId, t.openedAt, t.seq),
  ],
);

/** What people did, with one row for a bulk change however many events it took. */
export const incidentSteps = pgTable(
  "incident_steps",
  {
    workspaceId: workspaceId(),
    incidentId: label().notNull(),
    seq: whole().notNull(),
    type: label().$type<IncidentEventType>().notNull(),
    /** How many actions or customers it marked. */
    count: integer().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.incidentId, t.seq] })],
);

export const incidentMarks = pgTable(
  "incident_marks",
  {
    workspaceId: workspaceId(),
    incidentId: label().notNull(),
    subject: label().$type<Marked>().notNull(),
    key: key().notNull(),
    mark: label().$type<Mark>().notNull(),
    /** The step that made it. */
    seq: whole().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.incidentId, t.subject, t.key, t.workspaceId] }),
    index("incident_marks_of_step").on(t.workspaceId, t.seq),
  ],
);
