import { and, desc, eq, gte } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { incidentSteps, incidents } from "@/db/schema/incidents";
import { events } from "@/db/schema/log";
import type { Store } from "@/db/store";
import type { IncidentEventType } from "@/lib/domain/incidents/model";
import { stepWords } from "@/lib/domain/incidents/words";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { type Book, change } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, notFound } from "@/lib/server/platform/errors";
import { moved } from "@/lib/server/platform/versions";
import { isIncidentId } from "./incident";

/** An incident as it stands under the workspace's lock. */
export type Held = typeof incidents.$inferSelect;

/** Every change to an incident goes through here. */
export function workOn<T>(
  caller: Caller,
  id: string,
  work: (book: Book, incident: Held) => T | Promise<T>,
): Promise<T> {
  authorize(caller, "findings:work");
  return change(caller, async (book) => {
    const [incident] = isIncidentId(id) ? await book.store.select().from(incidents).where(eq(incidents.id, id)) : [];
    if (!incident) throw notFound("incident");
    return work(book, incident);
  });
}

/** An incident's version is the size of the log that its reader saw. */
export function sizeSeen(basedOn: string | undefined): number | undefined {
  if (basedOn !== undefined && !/^\d{1,15}$/.test(basedOn)) throw invalid("based_on must be the incident's version.");
  return basedOn === undefined ? undefined : Number(basedOn);
}

/** Refuses if a step of these types was taken at or after `seen`, and says which. With `among`, only those count. */
export async function refuseIfTaken(
  store: Store,
  id: string,
  types: readonly IncidentEventType[],
  seen: number | undefined,
  among?: number[],
): Promise<void> {
  if (seen === undefined) return;
  const { incidentId, seq, type, count } = incidentSteps;
  const [last] = await store
    .select({ envelope: events.envelope, count })
    .from(incidentSteps)
    .innerJoin(events, eq(events.seq, seq))
    .where(and(eq(incidentId, id), gte(seq, seen), anyOf(type, types), among && anyOf(seq, among)))
    .orderBy(desc(seq))
    .limit(1);
  if (!last) return;
  const step = parseEnvelope<IncidentEventType>(last.envelope);
  const what = `Since you opened this incident, someone ${stepWords(step, last.count)}.`;
  throw moved({ what, by: step.by, at: step.recorded_at });
}

export function refuseIfClosed({ closedAt }: Held): void {
  if (closedAt) throw moved({ what: "This incident is closed. Reopen it first.", at: closedAt }, "incident_closed");
}
