import { and, eq, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { compiled, type Given, query } from "@/db/queries";
import { filings } from "@/db/schema/history";
import type { Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { type Filing, filingsOf } from "@/lib/domain/history/filings";

/** The filings that an action has left, and those that it has gained or changed. */
export interface Refiling {
  removed: Filing[];
  written: Filing[];
}

const nameOf = ({ under, heading, section, place }: Filing): string => `${under} ${heading} ${section} ${place}`;

export function refile(before: Action | undefined, after: Action): Refiling {
  const now = filingsOf(after);
  if (!before) return { removed: [], written: now };
  const left = new Map(filingsOf(before).map((filing) => [nameOf(filing), filing]));
  const written = now.filter((filing) => {
    const was = left.get(nameOf(filing));
    left.delete(nameOf(filing));
    return was?.ends !== filing.ends || was.conversationKey !== filing.conversationKey;
  });
  return { removed: [...left.values()], written };
}

const { workspaceId, under, heading, section, place } = filings;

const putFilings = bulkInsert(filings, { conflict: { target: [under, workspaceId, heading, section, place] } });

/** Each is found by the whole primary key, and removed by its address, whatever the statistics say. */
const removeFilings = compiled((given: Given<{ removed: string }>) => {
  const one = query
    .select({ address: sql`ctid` })
    .from(filings)
    .where(
      and(
        eq(under, sql`gone.under`),
        eq(heading, sql`gone.heading`),
        eq(section, sql`gone.section`),
        eq(place, sql`gone.place`),
      ),
    );
  const gone = sql`json_to_recordset(${given.removed}::json) as gone (under text, heading text, section text, place text)`;
  return query.delete(filings).where(sql`ctid = any(array(select ${one} from ${gone}))`);
});

export function writeFilings(store: Store, all: readonly Refiling[]): Promise<unknown> {
  const removed = all.flatMap((one) => one.removed);
  return Promise.all([
    removed.length > 0 && removeFilings(store, { removed: JSON.stringify(removed) }),
    putFilings(
      store,
      all.flatMap(({ written }) => written),
    ),
  ]);
}
