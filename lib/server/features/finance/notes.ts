import { asc, eq, type SQL } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { LogEventType, LoggedEvent, Time } from "@/lib/domain/envelope";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { staffNames } from "../access/roster";

/** Who did something, when, and why. */
export interface Note {
  who: string;
  at: Time;
  /** Absent if none was given, or once it has been erased. */
  text?: string;
}

export function required(reason: string): string {
  if (reason.trim() === "") throw invalid("Write a note, so that the next person knows why.");
  return reason.trim();
}

/** Name the types only if `condition` selects by them. */
export async function eventsWhere<Type extends LogEventType>(
  { workspace }: Caller,
  condition: SQL | undefined,
): Promise<LoggedEvent<Type>[]> {
  const rows = await storeOf(workspace)
    .select({ envelope: events.envelope, body: details.body })
    .from(events)
    .leftJoin(details, eq(details.seq, events.seq))
    .where(condition)
    .orderBy(asc(events.seq));
  return rows.map(toLoggedEvent) as LoggedEvent<Type>[];
}

/** The notes of these events, by their places in the log. */
export async function notesAt(caller: Caller, seqs: (number | null | undefined)[]): Promise<Map<number, Note>> {
  const wanted = seqs.filter((seq) => typeof seq === "number");
  const found = wanted.length > 0 ? await eventsWhere(caller, anyOf(events.seq, wanted)) : [];
  const names = await staffNames(
    caller.workspace,
    found.map(({ envelope }) => envelope.by),
  );
  return new Map(
    found.map(({ envelope: { seq, by, recorded_at }, detail }) => [
      seq,
      { who: (by && names.get(by)) || "Someone", at: recorded_at, text: detail?.reason },
    ]),
  );
}
