import { desc, inArray, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { aliasOf, type Envelope, fieldsOf, type Key } from "@/lib/domain/envelope";
import { toolName } from "@/lib/domain/words";
import { detailOf } from "@/lib/server/core/log/bounded";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";

export interface Arrival extends Pick<Envelope, "seq" | "event_type" | "recorded_at"> {
  tool?: string;
  agent?: string;
  /** The id that opens it, as an action, a trace or a conversation. */
  opens?: { as: "action" | "trace" | "conversation"; id: string };
}

const SHOWN = 5;
/** People's own events are skipped, but only this far back. */
const EVENTS_SEARCHED = 5000;

/** The newest events that agents and imports have sent. */
export async function latestArrivals(caller: Caller): Promise<Arrival[]> {
  authorize(caller, "log:read");
  const newest = query
    .select({ seq: events.seq, source: events.source, envelope: events.envelope })
    .from(events)
    .orderBy(desc(events.seq))
    .limit(EVENTS_SEARCHED)
    .as("newest");
  const detailOfEvent = detailOf(newest.seq);
  const rows = await storeOf(caller.workspace)
    .select({ envelope: newest.envelope, body: detailOfEvent.body })
    .from(newest)
    .leftJoinLateral(detailOfEvent, sql`true`)
    .where(inArray(newest.source, ["reported", "gate"]))
    .orderBy(desc(newest.seq))
    .limit(SHOWN);
  return rows.map(toLoggedEvent).map(({ envelope, detail }) => {
    const as = (["action", "trace", "conversation"] as const).find((level) => envelope[`${level}_key`]);
    return {
      seq: envelope.seq,
      event_type: envelope.event_type,
      recorded_at: envelope.recorded_at,
      tool: fieldsOf(envelope).tool && toolName(fieldsOf(envelope)),
      agent: fieldsOf(envelope).agent?.id,
      opens: as && { as, id: detail?.[`${as}_id`] ?? aliasOf(envelope[`${as}_key`] as Key) },
    };
  });
}
