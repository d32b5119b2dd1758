import { and, asc, count, ne, or, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import { addTo } from "@/lib/domain/collections";
import { type Key, timeAt } from "@/lib/domain/envelope";
import { type Bucket, bucketName, bucketOf } from "@/lib/domain/limits/buckets";
import { type Excess, ExcessFinder, MOST_CALLS_COUNTED } from "@/lib/domain/limits/excess";
import type { Limit } from "@/lib/domain/limits/schema";
import { maximumWords } from "@/lib/domain/limits/sentences";
import { hasMaximum } from "@/lib/domain/limits/terms";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { inTurn } from "@/lib/server/platform/turns";
import { change } from "../write/change";
import { callIn, countedColumns, countedCurrency, countedMinor, inBucket, laneOf, shareIn, UNTIMED } from "./counted";

// Calls that were only reported are held against the limits after they are stored, and outside the lock, since a late
// one bears on a whole window of later ones. The verdict is an event, so a rebuild never judges again.

/** A stretch of one bucket in which something changed. */
export interface Stretch {
  limit: Limit;
  /** For actions with no recorded time, it names their conversation too. */
  bucket: Bucket;
  findingKey: Key;
  timed: boolean;
  /** The times of the first and the last change. */
  from: number;
  to: number;
  /** It holds more than the limit within its whole reach, so one of its windows may. */
  crowded?: boolean;
}

const windowOf = (limit: Limit): number => Math.ceil(limit.within_s * 1000);

export interface Changed {
  actions: readonly Key[];
  /** Traces whose agent or conversation may have passed to their actions. */
  traces?: readonly Key[];
}

const INHERITED = new Set(["agent", "agent_version", "conversation"]);

const findChanges = compiled((given: Given<Required<Changed>>) =>
  query
    .select({ ...countedColumns, at: actions.at, timed: actions.timed })
    .from(byKey(actions))
    .where(and(or(anyOf(actions.key, given.actions), anyOf(actions.traceKey, given.traces)), ne(actions.kind, "read"))),
);

async function changedStretches(workspace: Workspace, limits: readonly Limit[], changed: Changed): Promise<Stretch[]> {
  const inherits = limits.some(({ per }) => per?.some((dimension) => INHERITED.has(dimension)));
  const traces = inherits ? (changed.traces ?? []) : [];
  if (changed.actions.length + traces.length === 0) return [];
  const rows = await findChanges(storeOf(workspace), { actions: changed.actions, traces });

  const stretches = new Map<string, Stretch>();
  for (const row of rows) {
    const call = callIn(row);
    // One that has learned its agent has also left the bucket of those that name none.
    const calls = inherits ? [call, { ...call, agent: undefined }, { ...call, conversationKey: undefined }] : [call];
    const at = row.timed ? (row.countedAt ?? row.at.getTime()) : UNTIMED;
    for (const [limit, one] of limits.flatMap((limit) => calls.map((one) => [limit, one] as const))) {
      const own = bucketOf(limit, one);
      if (!own || (!row.timed && !one.conversationKey)) continue;
      const bucket = row.timed ? own : { ...own, conversationKey: one.conversationKey };
      const name = JSON.stringify([limit.id, row.timed, bucketName({}, bucket)]);
      const known = stretches.get(name);
      const findingKey = known?.findingKey ?? keysOf(workspace).digest("finding", name);
      const [from, to] = [Math.min(known?.from ?? at, at), Math.max(known?.to ?? at, at)];
      stretches.set(name, { limit, bucket, findingKey, timed: row.timed, from, to });
    }
  }
  return [...stretches.values()];
}

/** The times of all the actions that share a window with a change. */
const reachOf = ({ limit, timed, from, to }: Stretch): { start: number; end: number } =>
  timed
    ? { start: Math.max(from - windowOf(limit), UNTIMED + 1), end: to + windowOf(limit) }
    : { start: UNTIMED, end: Number.MAX_SAFE_INTEGER };

/** Sums each of the `wanted` buckets over its reach. They are all of this limit, and have the fields of this bucket. */
const sumsQuery = (limit: Limit, bucket: Bucket) =>
  compiled((given: Given<{ wanted: string }>) => {
    const lane = laneOf(bucket);
    const field = (name: string): SQL => sql.raw(`(wanted ->> '${name}')`);
    const theirs = Object.fromEntries(Object.keys(bucket).map((name) => [name, field(name)]));
    const sums = query
      .select({
        currency: sql<string | null>`${countedCurrency}`.as("currency"),
        calls: count().as("calls"),
        minor: sql<number>`sum(${countedMinor})::float8`.as("minor"),
      })
      .from(lane === "workspace" ? actions : byKey(actions))
      .where(
        and(
          inBucket(limit, theirs, lane),
          sql`${actions.countedAt} between ${field("start")}::bigint and ${field("end")}::bigint`,
        ),
      )
      .groupBy(countedCurrency)
      .as("sums");
    return query
      .select({
        place: sql<number>`${field("place")}::int`,
        currency: sums.currency,
        calls: sums.calls,
        minor: sums.minor,
      })
      .from(sql`jsonb_array_elements(${given.wanted}::text::jsonb) as wanted`)
      .crossJoinLateral(sums);
  });

const sumsQueries = new WeakMap<Limit, Map<string, ReturnType<typeof sumsQuery>>>();

/** Of stretches that share a limit and an index, says which are `crowded`. */
async function markCrowded(store: Store, stretches: Stretch[]): Promise<void> {
  const [{ limit, bucket }] = stretches as [Stretch];
  const shape = `${laneOf(bucket)} ${Object.keys(bucket)}`;
  const ofLimit = sumsQueries.get(limit) ?? new Map<string, ReturnType<typeof sumsQuery>>();
  const sum = ofLimit.get(shape) ?? sumsQuery(limit, bucket);
  sumsQueries.set(limit, ofLimit.set(shape, sum));
  const wanted = stretches.map((stretch, place) => ({ ...stretch.bucket, ...reachOf(stretch), place }));
  const rows = await sum(store, { wanted: JSON.stringify(wanted) });

  const counts = new Map<number, number>();
  const over = new Set<number>();
  for (const { place, currency, calls, minor } of rows) {
    counts.set(place, (counts.get(place) ?? 0) + calls);
    const tooMany = (counts.get(place) ?? 0) > (limit.max_count ?? Infinity);
    if (tooMany || (currency && minor > (limit.max_amount?.[currency] ?? Infinity))) over.add(place);
  }
  for (const [place, stretch] of stretches.entries()) stretch.crowded = over.has(place);
}

const PAGE = 2000;

/** Replays the bucket. Only the calls from `from` to `until` can be the first to pass, and none before `floor` counts. */
export async function findExcess(
  store: Store,
  { limit, bucket, timed }: Stretch,
  { from, until, floor = UNTIMED + 1 }: { from: number; until: number; floor?: number },
): Promise<Excess | undefined> {
  const lane = laneOf(bucket);
  const finder = new ExcessFinder(limit, from);
  let after = { at: timed ? Math.max(from - windowOf(limit), floor) : UNTIMED, key: "" };
  for (;;) {
    const rows = await store
      .select({ ...countedColumns, key: actions.key, gated: actions.gated })
      .from(lane === "workspace" ? actions : byKey(actions))
      .where(
        and(
          inBucket(limit, bucket, lane),
          sql`${actions.countedAt} >= ${after.at} and (${actions.countedAt}, ${actions.key}) > (${after.at}, ${after.key})`,
        ),
      )
      // By key within a millisecond, so that the order of arrival cannot matter.
      .orderBy(asc(actions.countedAt), asc(actions.key))
      .limit(PAGE);
    // Calls with no time count with all of their conversation, so they are judged last, in the transcript's order.
    if (!timed)
      rows.sort((a, b) => Number(a.countedAt === UNTIMED) - Number(b.countedAt === UNTIMED) || a.firstSeq - b.firstSeq);
    for (const row of rows) {
      const share = shareIn(row) ?? {};
      if (!finder.excess && timed && (share.at ?? 0) > until) return undefined;
      if (!finder.take({ key: row.key, gated: row.gated, call: callIn(row), share })) return finder.excess;
    }
    const last = rows[PAGE - 1];
    if (!last || !timed) return finder.excess;
    after = { at: last.countedAt ?? UNTIMED, key: last.key };
  }
}

type Raised = typeof findings.$inferSelect;

const findRaised = compiled((given: Given<{ keys: Key[] }>) =>
  query.select().from(findings).where(anyOf(findings.key, given.keys)),
);

/** What the bucket's finding should now say. Undefined leaves it as it is, and null clears it. */
async function verdictOn(
  store: Store,
  stretch: Stretch,
  raised: Raised | undefined,
): Promise<Excess | null | undefined> {
  const { limit, timed, from, crowded } = stretch;
  const until = reachOf(stretch).end;
  if (!raised?.holds || !timed) {
    const excess = crowded ? await findExcess(store, stretch, { from: timed ? from : Infinity, until }) : undefined;
    return excess ?? (raised?.holds ? null : undefined);
  }
  const firstAt = raised.at.getTime();
  const isFull = (raised.exceeded?.calls ?? 0) >= MOST_CALLS_COUNTED;
  if (from >= firstAt + windowOf(limit) || (isFull && from > firstAt)) {
    // It is a later excess, which is news only if someone has closed the finding before it.
    const resolvedAt = raised.resolvedAt?.getTime();
    if (!crowded || resolvedAt === undefined) return undefined;
    return findExcess(store, stretch, { from: Math.max(from, resolvedAt + 1), until });
  }
  if (!crowded && until < firstAt) return undefined;
  return (await findExcess(store, stretch, { from: Math.min(from, firstAt), until: Infinity })) ?? null;
}

const says = (raised: Raised | undefined, { firstKey, calls, amount }: Excess): boolean =>
  raised?.holds === true &&
  raised.actionKey === firstKey &&
  raised.exceeded?.calls === calls &&
  raised.amountMinor === (amount?.minor ?? null);

/** Gives the stretches whose finding it changed. */
async function judgeOnce(workspace: Workspace, stretches: Stretch[]): Promise<Stretch[]> {
  const store = storeOf(workspace);
  const alike = new Map<string, Stretch[]>();
  for (const stretch of stretches)
    addTo(alike, `${laneOf(stretch.bucket)} ${stretch.timed} ${stretch.limit.id}`, stretch);
  const keys = stretches.map(({ findingKey }) => findingKey);
  const [known] = await Promise.all([
    findRaised(store, { keys }),
    ...[...alike.values()].map((some) => markCrowded(store, some)),
  ]);
  const raisedBy = new Map(known.map((row) => [row.key, row]));

  const verdicts: { stretch: Stretch; actionKey: Key; excess: Excess | null }[] = [];
  for (const stretch of stretches) {
    const raised = raisedBy.get(stretch.findingKey);
    if (!raised?.holds && !stretch.crowded) continue;
    const excess = await verdictOn(store, stretch, raised);
    const actionKey = excess?.firstKey ?? raised?.actionKey;
    if (excess !== undefined && actionKey && !(excess && says(raised, excess)))
      verdicts.push({ stretch, actionKey, excess });
  }
  if (verdicts.length === 0) return [];

  await change(operator(workspace, "system"), (book) => {
    for (const { stretch, actionKey, excess } of verdicts) {
      const { limit, findingKey } = stretch;
      const data = {
        exceeded: { limit: limit.id, maximum: maximumWords(limit), calls: excess?.calls ?? 0 },
        at: excess?.firstAt === undefined ? undefined : timeAt(excess.firstAt),
        amount: excess?.amount,
      };
      book.append({
        event: { event_type: "limit.judged", source: "gate", action_key: actionKey, finding_key: findingKey, data },
      });
    }
  });
  return verdicts.map(({ stretch }) => stretch);
}

/** Another node may have stored more between this one's reading and its verdict, so each verdict is checked again. */
const MOST_ROUNDS = 3;

/** Raises, corrects or clears the `limit_exceeded` of each bucket that these actions are in. Gives those buckets. */
export async function judgeByLimits(
  workspace: Workspace,
  inForce: readonly Limit[],
  changed: Changed,
): Promise<Stretch[]> {
  const limits = inForce.filter((limit) => hasMaximum(limit) && !limit.shadow);
  const stretches = limits.length > 0 ? await changedStretches(workspace, limits, changed) : [];
  if (stretches.length === 0) return [];
  await inTurn([`limits ${workspace.logId}`], async () => {
    let open = stretches;
    for (let round = 0; round < MOST_ROUNDS && open.length > 0; round++) open = await judgeOnce(workspace, open);
  });
  return stretches;
}
