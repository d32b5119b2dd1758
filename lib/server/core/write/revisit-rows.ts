import { and, asc, eq, gt, gte, or, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { filings, revisits } from "@/db/schema/history";
import { actions } from "@/db/schema/read";
import { byKey, type Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { timeAt } from "@/lib/domain/envelope";
import { type Revisit, searchOf, type TwinsRevisit } from "@/lib/domain/history/revisits";
import { narrowed, type Search } from "@/lib/domain/history/searches";
import { compareText } from "@/lib/domain/order";
import { MOST_WEIGHED } from "@/lib/domain/twins";
import { Shelves } from "./shelves";

export const noteRevisits = compiled((given: Given<{ subjects: Revisit[] }>) =>
  query.insert(revisits).values({ subjects: given.subjects }),
);

/** A twin is weighed only if it is among the latest few. So those that come after this place cannot see the changed one. */
const findPlaceThatHides = compiled(
  (given: Given<Pick<TwinsRevisit, "under" | "heading" | "after"> & { section: string; ends: number }>) =>
    query
      .select({ place: filings.place })
      .from(filings)
      .where(
        and(
          eq(filings.under, given.under),
          eq(filings.heading, given.heading),
          eq(filings.section, given.section),
          gt(filings.place, given.after),
          gte(filings.ends, given.ends),
        ),
      )
      .orderBy(asc(filings.place))
      .offset(MOST_WEIGHED)
      .limit(1),
);

async function searchUntilHidden(store: Store, revisit: TwinsRevisit): Promise<Search[]> {
  const [hiding] = revisit.own ? await findPlaceThatHides(store, { ...revisit, ...revisit.own }) : [];
  if (!hiding) return [searchOf(revisit)];
  return narrowed([searchOf(revisit)], ({ before = hiding.place, ...bounds }) => ({
    ...bounds,
    before: compareText(before, hiding.place) < 0 ? before : hiding.place,
  }));
}

const findOfTraces = compiled((given: Given<{ keys: Key[] }>) =>
  query.select({ key: actions.key }).from(byKey(actions)).where(anyOf(actions.traceKey, given.keys)),
);

const findFollowers = compiled(
  (given: Given<{ thread: Key; targetKey: Key | null; amountMinor: number | null; from: string }>) =>
    query
      .select({ key: actions.key })
      .from(byKey(actions))
      .where(
        and(
          or(eq(actions.conversationKey, given.thread), eq(actions.traceKey, given.thread)),
          or(eq(actions.targetKey, given.targetKey), eq(actions.amountMinor, given.amountMinor)),
          sql`${actions.kind} is distinct from 'read' and ${actions.at} >= ${given.from}`,
        ),
      ),
);

/** The actions that these revisits name. There may be any number, so it is not for use under the gate's lock. */
export async function actionsToRevisit(store: Store, all: readonly Revisit[]): Promise<Key[]> {
  const traces = all.flatMap((revisit) => (revisit.type === "trace" ? revisit.key : []));
  const keys = new Set<Key>(
    traces.length > 0 ? (await findOfTraces(store, { keys: traces })).map(({ key }) => key) : [],
  );
  const searches: Search[] = [];
  for (const revisit of all) {
    if (revisit.type === "twins") searches.push(...(await searchUntilHidden(store, revisit)));
    if (revisit.type !== "denial") continue;
    const { thread, targetKey = null, amountMinor = null, from } = revisit;
    const followers = await findFollowers(store, { thread, targetKey, amountMinor, from: timeAt(from) });
    for (const { key } of followers) if (key !== revisit.deniedKey) keys.add(key);
  }
  for (const key of await new Shelves(store).find(searches, Number.MAX_SAFE_INTEGER)) keys.add(key);
  return [...keys];
}
