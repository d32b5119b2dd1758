import { eq } from "drizzle-orm";
import { settings } from "@/db/schema/settings";
import { timeAt } from "@/lib/domain/envelope";
import type { Holds } from "@/lib/domain/gate/holds";
import { filterOfPause } from "@/lib/domain/incidents/model";
import type { Bucket } from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import { maximumWords } from "@/lib/domain/limits/sentences";
import {
  countsFrom,
  equalPause,
  NO_PAUSES,
  type Pause,
  type PauseInForce,
  type Pauses,
  pauseFor,
} from "@/lib/domain/pauses";
import { type Caller, operator } from "@/lib/server/platform/caller";
import { newId } from "@/lib/server/platform/keys";
import type { Json } from "@/sdk/src/contract";
import type { Settings } from "../log/settings";
import { type Book, staffEvent } from "../write/change";

export const PAUSES = "pauses";

export const pausesIn = ({ values }: Settings): Pauses => (values[PAUSES] as Pauses | undefined) ?? NO_PAUSES;

export function holdsIn(current: Settings): Holds {
  const { limits, limitMessages } = current.catalogue;
  return { limits, limitMessages, pauses: pausesIn(current) };
}

export async function pausesUnderLock({ store }: Book): Promise<Pauses> {
  const [row] = await store.select({ value: settings.value }).from(settings).where(eq(settings.name, PAUSES));
  return (row?.value as Pauses | undefined) ?? NO_PAUSES;
}

export const savePauses = (book: Book, pauses: Pauses): void => book.setSetting(PAUSES, pauses as unknown as Json);

/**
 * Puts a pause in force, unless an equal one is. `pauses` must be those that stand under this lock. The settings'
 * version moves, so every command that was prepared without the pause is prepared again, on every node.
 */
export function startPause(
  book: Book,
  caller: Caller,
  pauses: Pauses,
  wanted: Omit<Pause, "id">,
  detail: { reason: string; tenant_id?: string },
): PauseInForce {
  const equal = equalPause(pauses, wanted);
  if (equal) return equal;
  const pause: Pause = { id: newId("pause"), ...wanted };
  const { seq } = book.append(staffEvent(caller, "pause.started", { data: pause }, detail));
  const started = { ...pause, seq, at: book.now, by: pause.limit ? undefined : caller.id };
  savePauses(book, { ...pauses, inForce: [...pauses.inForce, started] });
  return started;
}

/**
 * Pauses a bucket that has passed its limit, and opens an incident on what counted towards it. `tenant_id` is the
 * readable name of the bucket's tenant.
 */
export function tripPause(book: Book, pauses: Pauses, limit: Limit, bucket: Bucket, tenant_id?: string): Pauses {
  const system = operator(book.workspace, "system");
  const reason = `It reached the limit of ${maximumWords(limit)}.`;
  const started = startPause(book, system, pauses, pauseFor(limit, bucket), { reason, tenant_id });
  if (pauses.inForce.includes(started)) return pauses;
  const filter = filterOfPause(started, timeAt(countsFrom(pauses, limit, bucket, Date.parse(book.now))));
  const data = { incident_id: newId("inc"), filter, traces: [], pause_id: started.id, limit_id: limit.id };
  book.append(staffEvent(system, "incident.opened", { data }));
  return { ...pauses, inForce: [...pauses.inForce, started] };
}
