import {
  and,
  asc,
  desc,
  eq,
  gt,
  inArray,
  isNotNull,
  lte,
  ne,
  notExists,
  or,
  type SQL,
  type SQLWrapper,
  sql,
} from "drizzle-orm";
import { alias, unionAll } from "drizzle-orm/pg-core";
import { compiled, type Given, query } from "@/db/queries";
import { traceReviews } from "@/db/schema/findings";
import { actionCounts, actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { ToolEntry } from "@/lib/domain/catalogue";
import type { Key } from "@/lib/domain/envelope";
import { DEFAULT_SAMPLE_RATE, sampleBound } from "@/lib/domain/review";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { SUBJECT, type Subject, toSubject } from "../findings/subject";

// A subquery that is named "actions" stands in for the table, so that its columns and `SUBJECT` apply to it.

/** The queue is for judging how the agent does now, so it looks no further back than this many actions. */
const LOOK_BACK = 50_000;

/** How much of the queue is read at a time. */
export const QUEUE_LENGTH = 50;

const NEWEST_FIRST = [desc(actions.at), desc(actions.firstSeq)];

/** Another action of the same trace. */
const sibling = byKey(alias(actions, "sibling"));
const inSameTrace = eq(sibling.traceKey, actions.traceKey);

const isUnusual = or(
  isNotNull(sibling.findingKinds),
  inArray(sibling.state, ["awaiting_approval", "started", "pending"]),
);

/** It completed, in a trace where no finding holds and nothing is still under way. */
const isNormal = sql`${actions.state} = 'completed' and ${actions.findingKinds} is null
  and not coalesce(${query
    .select({ any: sql`bool_or(${isUnusual})` })
    .from(sibling)
    .where(inSameTrace)}, false)`;

const isSampled = (entry?: ToolEntry): entry is ToolEntry => entry?.review_mode === "sample" && entry.sample_rate !== 0;

const readToolsInUse = compiled(() =>
  query
    .selectDistinct({ tool: actionCounts.tool, operation: actionCounts.operation })
    .from(actionCounts)
    .where(gt(actionCounts.actions, 0)),
);

/** For each tool in use that is now in `sample` mode, the bound below which its traces are sampled. */
async function sampleBounds({ workspace }: Caller): Promise<Record<string, string>> {
  const [{ catalogue }, used] = await Promise.all([settingsOf(workspace), readToolsInUse(storeOf(workspace), {})]);
  return Object.fromEntries(
    used.flatMap(({ tool, operation }) => {
      const entry = catalogue.find(tool, operation)?.entry;
      return isSampled(entry) ? [[`${tool}\n${operation}`, sampleBound(entry.sample_rate ?? DEFAULT_SAMPLE_RATE)]] : [];
    }),
  );
}

type Row = Record<"key" | "traceKey" | "tool" | "operation", SQLWrapper>;

const subjectKeyOf = ({ traceKey, key }: Row): SQL => sql`coalesce(${traceKey}, ${key})`;

const readQueue = compiled((given: Given<{ boundsJson: string; widest: string }>) => {
  const inSample = (row: Row): SQL => sql`${subjectKeyOf(row)}
    < (${given.boundsJson}::text::jsonb ->> concat(${row.tool}, chr(10), ${row.operation})) collate "C"`;
  const verdict = query
    .select()
    .from(traceReviews)
    .where(eq(traceReviews.subjectKey, subjectKeyOf(actions)));
  // Only the trace's latest sampled action stands for it, so that the limit counts traces.
  const later = query
    .select()
    .from(sibling)
    .where(and(inSameTrace, gt(sibling.firstSeq, actions.firstSeq), eq(sibling.state, "completed"), inSample(sibling)));
  const recent = query
    .select()
    .from(actions)
    .orderBy(...NEWEST_FIRST)
    .limit(LOOK_BACK);
  // `case` has the cheap tests made first.
  return query
    .select(SUBJECT)
    .from(recent.as("actions"))
    .where(sql`case when ${subjectKeyOf(actions)} < ${given.widest} and ${inSample(actions)}
      then ${and(notExists(verdict), isNormal, notExists(later))} end`)
    .orderBy(...NEWEST_FIRST)
    .limit(QUEUE_LENGTH);
});

/** The newest sampled traces that have no verdict yet, each named by an action that put it there. */
export async function reviewQueue(caller: Caller): Promise<Subject[]> {
  authorize(caller, "log:read");
  const bounds = await sampleBounds(caller);
  const widest = Object.values(bounds).sort().at(-1);
  if (widest === undefined) return [];
  return (await readQueue(storeOf(caller.workspace), { boundsJson: JSON.stringify(bounds), widest })).map(toSubject);
}

const PEERS = 3;
const PEERS_AMONG = 5000;

const readPeers = compiled((given: Given<Pick<Subject, "tool" | "operation"> & { key: Key; at: Date }>) => {
  const isPeer = and(
    eq(actions.tool, given.tool),
    sql`${actions.operation} is not distinct from ${given.operation}`,
    isNormal,
    ne(actions.key, given.key),
  );
  function nearest(when: SQL, order: SQL) {
    const near = query.select().from(actions).where(when).orderBy(order).limit(PEERS_AMONG);
    return query.select().from(near.as("actions")).where(isPeer).orderBy(order).limit(PEERS);
  }
  const onBothSides = unionAll(
    nearest(lte(actions.at, given.at), desc(actions.at)),
    nearest(gt(actions.at, given.at), asc(actions.at)),
  );
  return query
    .select(SUBJECT)
    .from(onBothSides.as("actions"))
    .orderBy(sql`abs(date_part('epoch', ${actions.at} - ${given.at}::timestamptz))`)
    .limit(PEERS);
});

/** Normal traces of the same tool, nearest in time to an incident, to compare it with. */
export async function normalPeers(
  caller: Caller,
  { tool, operation, actionId }: Subject,
  at: string,
): Promise<Subject[]> {
  authorize(caller, "log:read");
  const key = keysOf(caller.workspace).id(actionId);
  return (await readPeers(storeOf(caller.workspace), { tool, operation, key, at: new Date(at) })).map(toSubject);
}
