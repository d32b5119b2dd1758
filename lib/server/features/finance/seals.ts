import { and, eq, inArray } from "drizzle-orm";
import { events } from "@/db/schema/log";
import { addMonths, spanOfMonth } from "@/lib/domain/ledger/months";
import type { MonthSeal } from "@/lib/domain/ledger/seal";
import type { Span } from "@/lib/domain/zones";
import type { Caller } from "@/lib/server/platform/caller";
import { eventsWhere } from "./notes";
import { zoneNamed } from "./statement-file";

export interface Seal extends MonthSeal {
  seq: number;
}

/** How far the books are closed. */
export interface Closings {
  /** Oldest first, without those of months that were opened again. */
  seals: Seal[];
  /** Entries that count before this instant never change. The first seal also fixes all the months before its own. */
  until: number;
  /** The event that last opened a month again. */
  reopenedSeq?: number;
}

export async function closingsOf(caller: Caller): Promise<Closings> {
  const isClosing = and(eq(events.source, "person"), inArray(events.eventType, ["month.closed", "month.reopened"]));
  const seals: Seal[] = [];
  let reopenedSeq: number | undefined;
  for (const { envelope } of await eventsWhere<"month.closed" | "month.reopened">(caller, isClosing)) {
    if (envelope.event_type === "month.closed") seals.push({ ...envelope.data, seq: envelope.seq });
    else {
      seals.pop();
      reopenedSeq = envelope.seq;
    }
  }
  const last = seals.at(-1);
  const until = last ? spanOfMonth(last.month, zoneNamed(last.time_zone)).end : Number.NEGATIVE_INFINITY;
  return { seals, until, reopenedSeq };
}

/** If a period begins in a closed month, the open month in which what it teaches will count. */
export async function adjustedMonth(caller: Caller, { start }: Span): Promise<string | undefined> {
  const { seals, until } = await closingsOf(caller);
  const last = seals.at(-1);
  return last && start < until ? addMonths(last.month, 1) : undefined;
}
