import { and, asc, desc, eq, gte, lt, notInArray, sql } from "drizzle-orm";
import { anyOf, compiled, excluded, type Given, query } from "@/db/queries";
import { limitMarks } from "@/db/schema/limits";
import { logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, type Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import {
  addShare,
  type Bucket,
  bucketName,
  copyOf,
  noTotal,
  type Share,
  type Total,
} from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import type { Keys } from "@/lib/server/platform/keys";
import { type CountedRow, countedColumns, type Lane, UNTIMED } from "./counted";

// A mark remembers a total: "from this place on, the bucket holds so much". The total from any other place is the
// mark's, plus or minus the actions between the two. As a window rolls, its mark follows, so each action is passed once
// and no read grows with the bucket. A small bucket has no mark, which is the same as an empty one at the end of time.

/** A place in the order of `counted_at`. */
interface Place {
  fromAt: number;
  fromSeq: number;
}

export interface Mark extends Place {
  total: Total;
}

const END_OF_TIME = Number.MAX_SAFE_INTEGER;

export const emptyMark = (): Mark => ({ fromAt: END_OF_TIME, fromSeq: 0, total: noTotal() });

export const placeOf = (row: CountedRow): Place => ({ fromAt: row.countedAt ?? UNTIMED, fromSeq: row.firstSeq });

export const comparePlaces = (a: Place, b: Place): number => a.fromAt - b.fromAt || a.fromSeq - b.fromSeq;

/** Two windows over one bucket each need a mark of their own. */
export const markKeyOf = (keys: Keys, limit: Limit, bucket: Bucket): Key =>
  keys.digest("bucket", limit.within_s + bucketName(limit, bucket));

export const scopeKeyOf = (keys: Keys, limit: Limit): Key => markKeyOf(keys, limit, {});

/** A bucket's mark, and the actions of its lane from there towards the start of a window. */
export interface Stretch {
  mark?: Mark;
  rows: CountedRow[];
}

interface Wanted {
  markKeys: Key[];
  /** The value of the lane's column. */
  values: string[];
  sinces: number[];
  /** How many actions to read for each. */
  most: number;
}

const stretchesAlong = (lane: Lane) =>
  compiled((given: Given<Wanted>) => {
    const { fromAt, fromSeq, total } = limitMarks;
    const [at, seq] = [actions.countedAt, actions.firstSeq];
    const since = sql`wanted.since`;
    const inLane = lane === "workspace" ? undefined : eq(actions[lane], sql`wanted.value`);
    const along = () => query.select(countedColumns).from(lane === "workspace" ? actions : byKey(actions));
    const mark = sql`(coalesce(${fromAt}, ${sql.raw(String(END_OF_TIME))}), coalesce(${fromSeq}, 0))`;
    const earlier = along()
      .where(and(inLane, gte(at, since), sql`(${at}, ${seq}) < ${mark}`))
      .orderBy(desc(at), desc(seq))
      .limit(given.most);
    const expired = along()
      .where(and(inLane, lt(at, since), sql`(${at}, ${seq}) >= (${fromAt}, ${fromSeq})`))
      .orderBy(asc(at), asc(seq))
      .limit(given.most);
    const stretch = earlier.unionAll(expired).as("stretch");
    const found = Object.fromEntries(Object.keys(countedColumns).map((name) => [name, stretch[name as "tool"]]));
    return query
      .select({ place: sql<number>`wanted.place::int`, fromAt, fromSeq, total, ...found })
      .from(
        sql`unnest(${given.markKeys}::text[], ${given.values}::text[], ${given.sinces}::bigint[])
          with ordinality as wanted (mark, value, since, place)`,
      )
      .leftJoin(byKey(limitMarks), eq(limitMarks.key, sql`wanted.mark`))
      .leftJoinLateral(stretch, sql`true`);
  });

const statements = new Map<Lane, ReturnType<typeof stretchesAlong>>();

/** One statement for any number of buckets of one lane. The answers are in their order. */
export async function readStretches(store: Store, lane: Lane, wanted: Wanted): Promise<Stretch[]> {
  const read = statements.get(lane) ?? stretchesAlong(lane);
  statements.set(lane, read);
  const stretches = wanted.markKeys.map((): Stretch => ({ rows: [] }));
  for (const row of await read(store, wanted)) {
    const stretch = stretches[row.place - 1] as Stretch;
    const { fromAt, fromSeq, total } = row;
    if (fromAt !== null && fromSeq !== null && total !== null) stretch.mark ??= { fromAt, fromSeq, total };
    const action = row as unknown as CountedRow;
    if (action.countedAt !== null) stretch.rows.push(action);
  }
  return stretches;
}

/**
 * The mark, moved over a stretch. `shareIn` is undefined for the lane's actions that are not the bucket's. If the
 * stretch was `cut` short, the mark stops at its end, and another read goes on from there.
 */
export function moved(
  { mark = emptyMark(), rows }: Stretch,
  since: number,
  cut: boolean,
  shareIn: (row: CountedRow) => Share | undefined,
): Mark {
  const forwards = mark.fromAt < since;
  const total = copyOf(mark.total);
  for (const row of rows) {
    const share = shareIn(row);
    if (share) addShare(total, share, forwards ? -1 : 1);
  }
  if (!cut) return { fromAt: since, fromSeq: 0, total };
  const last = rows.map(placeOf).reduce((a, b) => (comparePlaces(a, b) < 0 === forwards ? b : a));
  return { fromAt: last.fromAt, fromSeq: last.fromSeq + Number(forwards), total };
}

export const readMarks = compiled((given: Given<{ keys: Key[] }>) =>
  query.select().from(byKey(limitMarks)).where(anyOf(limitMarks.key, given.keys)),
);

export const writeMarks = compiled((given: Given<{ marks: string }>) => {
  const { workspaceId, key, fromAt, fromSeq, total } = limitMarks;
  const field = (name: string, type: string) => sql.raw(`(mark ->> '${name}')::${type}`).as(name);
  const rows = query
    .select({
      workspaceId: logHeads.workspaceId,
      key: field("key", "text"),
      scopeKey: field("scopeKey", "text"),
      fromAt: field("fromAt", "bigint"),
      fromSeq: field("fromSeq", "bigint"),
      total: field("total", "jsonb"),
    })
    .from(logHeads)
    .crossJoin(sql`json_array_elements(${given.marks}::text::json) as mark`);
  return query
    .insert(limitMarks)
    .select(rows)
    .onConflictDoUpdate({
      target: [key, workspaceId],
      set: { fromAt: excluded(fromAt), fromSeq: excluded(fromSeq), total: excluded(total) },
    })
    .returning({ key });
});

/** Marks are kept true only while their limit is in force, so those of any other must go before it can return. */
export const dropOtherMarks = (store: Store, keys: Keys, inForce: readonly Limit[]): Promise<unknown> =>
  store.delete(limitMarks).where(
    notInArray(
      limitMarks.scopeKey,
      inForce.map((limit) => scopeKeyOf(keys, limit)),
    ),
  );

export const readUntimed = compiled((given: Given<{ conversations: Key[]; most: number }>) =>
  query
    .select(countedColumns)
    .from(byKey(actions))
    .where(and(anyOf(actions.conversationKey, given.conversations), eq(actions.countedAt, sql.raw(String(UNTIMED)))))
    .limit(given.most),
);
