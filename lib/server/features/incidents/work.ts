import { isDeepStrictEqual } from "node:util";
import { and, isNotNull, min, or, sql } from "drizzle-orm";
import { z } from "zod";
import { anyOf } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { INCIDENT_STATUSES, MOST_CHOSEN, type TraceChoice } from "@/lib/domain/incidents/model";
import { formatCount } from "@/lib/domain/words";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { invalid, notFound } from "@/lib/server/platform/errors";
import { filterText } from "@/lib/server/platform/filters";
import { label } from "@/lib/server/platform/input";
import { keysOf, newId } from "@/lib/server/platform/keys";
import { noteSchema } from "../findings/work";
import { type GivenFilter, incidentFilterSchema, sealedFilter } from "./filter";
import { getIncident, type Incident } from "./incident";
import { refuseIfClosed, refuseIfTaken, sizeSeen, workOn } from "./steps";

export const Title = label("a title", 200);

export const Note = noteSchema.trim().min(1, "Write a note, so that the next person knows why.");

// Strict, since a misspelt field would otherwise take in every change.
export const FilterRequest = z.strictObject({ ...incidentFilterSchema.shape, gated: z.boolean().optional() });

export const IncidentRequest = z.strictObject({
  title: Title,
  filter: FilterRequest.optional(),
  traces: z.array(filterText).max(MOST_CHOSEN).optional().describe("Traces to add, by their id or an action's"),
  note: Note.optional(),
});

/** The traces with these ids, or with an action of these ids, each with one of its actions. */
export async function findTraces(workspace: Workspace, ids: readonly string[]): Promise<Map<Key, Key>> {
  const keys = ids.map(keysOf(workspace).id);
  const trace = sql<Key>`coalesce(${actions.traceKey}, ${actions.key})`;
  const rows = await storeOf(workspace)
    .select({ trace, action: min(actions.key), named: sql<Key[]>`array_agg(${actions.key})` })
    .from(byKey(actions))
    .where(or(anyOf(actions.key, keys), and(isNotNull(actions.traceKey), anyOf(actions.traceKey, keys))))
    .groupBy(trace);
  const known = new Set(rows.flatMap((row) => [row.trace, ...row.named]));
  if (!keys.every((key) => known.has(key))) throw notFound("trace");
  return new Map(rows.map((row) => [row.trace, row.action as Key]));
}

const holdsNothing = () => invalid("Name an agent, a version, a tool, a kind or a period, or choose a trace.");

export async function openIncident(caller: Caller, request: z.output<typeof IncidentRequest>): Promise<Incident> {
  authorize(caller, "findings:work");
  const { title, note, traces: ids = [] } = request;
  const filter = sealedFilter(caller.workspace, request.filter);
  const traces = await findTraces(caller.workspace, ids);
  if (!filter && traces.size === 0) throw holdsNothing();
  const data = { incident_id: newId("inc"), filter, traces: [...traces.keys()] };
  const action_key = traces.size === 1 && !filter ? [...traces.values()][0] : undefined;
  const draft = staffEvent(caller, "incident.opened", { data, action_key }, { data: { title }, reason: note });
  await change(caller, (book) => book.append(draft));
  return getIncident(caller, data.incident_id);
}

const asStored = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));

/** Gives it a new title, a new filter, or both. Marks stay, and count again if their action comes back. */
export async function editIncident(
  caller: Caller,
  id: string,
  edit: { title: string; filter: GivenFilter; basedOn?: string },
): Promise<void> {
  const { title } = edit;
  const filter = sealedFilter(caller.workspace, edit.filter);
  const shown = await getIncident(caller, id);
  await workOn(caller, id, async (book, incident) => {
    refuseIfClosed(incident);
    await refuseIfTaken(book.store, id, ["incident.renamed", "incident.scoped"], sizeSeen(edit.basedOn));
    if (!filter && incident.added.length === 0) throw holdsNothing();
    const data = { incident_id: id };
    if (title !== shown.title) book.append(staffEvent(caller, "incident.renamed", { data }, { data: { title } }));
    if (isDeepStrictEqual(asStored(filter), incident.filter)) return;
    book.append(staffEvent(caller, "incident.scoped", { data: { ...data, filter } }));
  });
}

/** Adds a trace, leaves one out, or leaves it to the filter again. The id may be one of its actions'. */
export async function chooseTrace(caller: Caller, id: string, traceId: string, choice: TraceChoice): Promise<void> {
  authorize(caller, "findings:work");
  const [found] = await findTraces(caller.workspace, [traceId]);
  if (!found) throw notFound("trace");
  const [trace, action_key] = found;
  await workOn(caller, id, (book, incident) => {
    refuseIfClosed(incident);
    const standing = (["added", "removed"] as const).find((list) => incident[list].includes(trace)) ?? "filter";
    if (standing === choice) return;
    if (standing === "added" && !incident.filter && incident.added.length === 1) {
      throw invalid("This is all that the incident holds. Close it instead.");
    }
    if (choice !== "filter" && incident[choice].length >= MOST_CHOSEN) {
      throw invalid(`An incident takes ${formatCount(MOST_CHOSEN)} such traces. Change its filter instead.`);
    }
    const data = { incident_id: id, trace, choice };
    book.append(staffEvent(caller, "incident.trace_chosen", { data, action_key }));
  });
}

export async function noteIncident(caller: Caller, id: string, note: string): Promise<void> {
  const draft = staffEvent(caller, "incident.noted", { data: { incident_id: id } }, { reason: note });
  await workOn(caller, id, (book) => book.append(draft));
}

export const StatusChange = z.object({ status: z.enum(INCIDENT_STATUSES), note: Note });

/** Closes it, which also ends its period, or reopens it. */
export async function setStatus(
  caller: Caller,
  id: string,
  { status, note, basedOn }: z.output<typeof StatusChange> & { basedOn?: string },
): Promise<void> {
  await workOn(caller, id, async (book, { closedAt, seq }) => {
    const isSoAlready = (status === "closed") === (closedAt !== null);
    const seen = isSoAlready ? seq : sizeSeen(basedOn);
    await refuseIfTaken(book.store, id, ["incident.closed", "incident.reopened"], seen);
    if (isSoAlready) throw invalid("This incident is open already.");
    const type = status === "closed" ? "incident.closed" : "incident.reopened";
    book.append(staffEvent(caller, type, { data: { incident_id: id } }, { reason: note }));
  });
}
