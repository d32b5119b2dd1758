import { and, count, getTableColumns, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { query } from "@/db/queries";
import { incidents } from "@/db/schema/incidents";
import { logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import { valueAt } from "@/lib/domain/collections";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { INCIDENT_STATUSES, type IncidentFilter, type IncidentStatus, isLike } from "@/lib/domain/incidents/model";
import { plainTitle } from "@/lib/domain/incidents/words";
import { detailOf, parseDetail } from "@/lib/server/core/log/bounded";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { holds } from "@/lib/server/platform/conditions";
import { notFound } from "@/lib/server/platform/errors";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { type Subject, subjectsByKey } from "../findings/subject";
import { actionsIn } from "../reads/contents";
import type { IncidentSet } from "../reads/incident-set";
import { readableFilter } from "./filter";

export interface Incident {
  id: string;
  title: string;
  status: IncidentStatus;
  /** For showing. Null if it holds only chosen traces. */
  filter: IncidentFilter | null;
  /** For querying. */
  set: IncidentSet;
  openedAt: string;
  openedBy: string;
  closedAt: string | null;
  limitId: string | null;
  pauseId: string | null;
  /** The size of the log when this was read. A change that is based on it is refused if it would undo a later one. */
  version: number;
}

const readIncidents = compiledByShape((given: Shape<Place & { id?: string; isOpen?: boolean }>) => {
  const { isPast, order } = newestFirst(incidents.openedAt, incidents.seq, given);
  const detail = detailOf(incidents.titleSeq);
  const version = sql`${query.select({ size: logHeads.size }).from(logHeads)}`.mapWith(Number);
  return query
    .select({ ...getTableColumns(incidents), body: detail.body, version })
    .from(incidents)
    .leftJoinLateral(detail, sql`true`)
    .where(and(oneOf(incidents.id, given.id), holds(isNull(incidents.closedAt), given.isOpen), isPast))
    .orderBy(...order)
    .limit(given.rows);
});

async function toIncidents(
  { workspace }: Caller,
  rows: Awaited<ReturnType<typeof readIncidents>>,
): Promise<Incident[]> {
  const names = await staffNames(
    workspace,
    rows.map((row) => row.openedBy),
  );
  return Promise.all(
    rows.map(async ({ id, added, removed, closedAt, limitId, pauseId, version, ...row }) => {
      const filter = row.filter && (await readableFilter(workspace, row.filter));
      const title = parseDetail(row.body)?.data?.title;
      return {
        ...{ id, filter, limitId, pauseId, version },
        title: typeof title === "string" ? title : plainTitle(filter, limitId),
        status: closedAt ? "closed" : "open",
        set: { filter: row.filter, added, removed, closedAt },
        openedAt: row.openedAt.toISOString(),
        openedBy: names.get(row.openedBy) ?? row.openedBy,
        closedAt: closedAt?.toISOString() ?? null,
      };
    }),
  );
}

export const isIncidentId = (id: string): boolean => /^inc_[\da-f]{24}$/.test(id);

async function findIncident(caller: Caller, id: string): Promise<Incident | undefined> {
  authorize(caller, "log:read");
  const rows = isIncidentId(id) ? await readIncidents(storeOf(caller.workspace), { id, rows: 1 }) : [];
  return (await toIncidents(caller, rows))[0];
}

export async function getIncident(caller: Caller, id: string): Promise<Incident> {
  const incident = await findIncident(caller, id);
  if (!incident) throw notFound("incident");
  return incident;
}

export const incidentListSchema = z.object({ status: z.enum(INCIDENT_STATUSES).optional() });

/** Whoever lists incidents goes on to sum each one's actions. */
const MOST_LISTED = 20;

/** Newest first. */
export async function listIncidents(
  caller: Caller,
  { status }: z.output<typeof incidentListSchema> = {},
  { cursor, limit = MOST_LISTED }: Paging = {},
): Promise<Page<Incident>> {
  authorize(caller, "log:read");
  const paging = { cursor, limit: Math.min(limit, MOST_LISTED) };
  const values = { isOpen: status && status === "open", ...placeOf(paging, "number") };
  const rows = await readIncidents(storeOf(caller.workspace), values);
  const page = toPage(rows, paging, ({ openedAt, seq }) => timeCursor(openedAt, seq));
  return { ...page, items: await toIncidents(caller, page.items) };
}

export async function countIncidents(caller: Caller): Promise<Record<IncidentStatus, number>> {
  authorize(caller, "log:read");
  const [{ all = 0, closed = 0 } = {}] = await storeOf(caller.workspace)
    .select({ all: count(), closed: count(incidents.closedAt) })
    .from(incidents);
  return { open: all - closed, closed };
}

export interface ChosenTrace {
  /** The trace's alias. */
  id: string;
  choice: "added" | "removed";
  /** Its first change, or else its first action. */
  action: Subject;
}

const MOST_TRACES_SHOWN = 100;

const readOpenings = compiledByShape((given: Shape<{ traces: Key[] }>) => {
  const trace = sql<Key>`coalesce(${actions.traceKey}, ${actions.key})`;
  return query
    .select({
      trace,
      key: sql<Key>`(array_agg(${actions.key} order by ${actions.kind} = 'read', ${actions.firstSeq}))[1]`,
    })
    .from(byKey(actions))
    .where(actionsIn("trace", given.traces))
    .groupBy(trace);
});

/** The latest of the traces that were added by hand, and of those that were left out. */
export async function chosenTraces(caller: Caller, { set }: Incident): Promise<ChosenTrace[]> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const chosen = (["added", "removed"] as const).flatMap((choice) =>
    set[choice].slice(-MOST_TRACES_SHOWN).map((key) => ({ key, choice })),
  );
  const openings = await readOpenings(storeOf(workspace), { traces: chosen.map(({ key }) => key) });
  const subjects = await subjectsByKey(
    workspace.id,
    openings.map(({ key }) => key),
  );
  return chosen.flatMap(({ key, choice }) => {
    const action = valueAt(subjects, openings.find(({ trace }) => trace === key)?.key);
    return action ? { id: aliasOf(key), choice, action } : [];
  });
}

/** The newest open incidents that already hold what a filter names, such as an agent's version. */
export async function openIncidentsOn(caller: Caller, filter: IncidentFilter): Promise<Incident[]> {
  const { items } = await listIncidents(caller, { status: "open" });
  return items.filter(({ set }) => set.filter && isLike(filter, set.filter));
}

/** The title of the incident that a list is narrowed to, by its id. */
export async function titleIn(
  caller: Caller,
  { incident_id: id }: { incident_id?: unknown },
): Promise<Record<string, string>> {
  const incident = typeof id === "string" ? await findIncident(caller, id) : undefined;
  return incident ? { [incident.id]: incident.title } : {};
}
