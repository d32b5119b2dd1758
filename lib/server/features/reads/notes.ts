import { and, desc, isNull, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { compiledByShape, oneOf, type Shape, type Slot } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import type { Key, LoggedEvent } from "@/lib/domain/envelope";
import { compareEvents } from "@/lib/domain/order";
import { detailOf, fits, toWeighedEvent, weighed } from "@/lib/server/core/log/bounded";
import type { Workspace } from "@/lib/server/platform/caller";
import { LIMITS } from "@/sdk/src/contract";
import { type Container, notesIn } from "./contents";

const MOST_NOTES = 5000;
const NOTE_BYTES = 8 * 1024 * 1024;
/** The longest message, with its ids. */
const LARGEST_WITH_ITS_EVENT = LIMITS.detailTextBytes + 4096;

/** "untraced" is a conversation's notes that name no trace. */
type Scope = Container | "untraced";

const notesOf = (scope: Scope, key: Slot): SQL | undefined =>
  scope === "untraced"
    ? and(isNull(events.actionKey), oneOf(events.conversationKey, key), isNull(events.traceKey))
    : notesIn(scope, key);

const readNotes = compiledByShape((given: Shape<{ key: Key; budget: number }>, scope: Scope) => {
  const latest = query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(byKey(events))
    .where(notesOf(scope, given.key))
    .orderBy(desc(events.seq))
    .limit(MOST_NOTES + 1)
    .as("latest");
  const detail = detailOf(latest.seq);
  const order = desc(latest.seq);
  return query
    .select(
      weighed({
        envelope: latest.envelope,
        body: detail.body,
        largestBody: LARGEST_WITH_ITS_EVENT,
        order,
        budget: given.budget,
      }),
    )
    .from(latest)
    .leftJoinLateral(detail, sql`true`)
    .orderBy(order);
});

export interface Notes {
  /** In the order in which they happened. */
  notes: LoggedEvent[];
  /** The earliest did not fit. */
  cut: boolean;
}

export const inOrderOfEvents = (notes: LoggedEvent[]): LoggedEvent[] =>
  notes.sort((a, b) => compareEvents(a.envelope, b.envelope));

/** The latest messages, handoffs and other events that belong to no action. */
export async function loadNotes(workspace: Workspace, scope: Scope, key: Key): Promise<Notes> {
  const rows = await readNotes(storeOf(workspace), { key, budget: NOTE_BYTES }, scope);
  const notes = rows.slice(0, MOST_NOTES).filter(fits).map(toWeighedEvent);
  return { notes: inOrderOfEvents(notes), cut: notes.length < rows.length };
}
