import { and, eq, gte, lt, min, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { compiled, excluded, type Given, query } from "@/db/queries";
import { findings, toolHours } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import type { Store } from "@/db/store";
import { isRead } from "@/lib/domain/action";
import { HOUR_MS, WEEK_MS } from "@/lib/domain/durations";
import { type Key, type Time, timeAt } from "@/lib/domain/envelope";
import { findSpikes, type HourlyVolume, hourOf, type Spike } from "@/lib/domain/volume";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { ActionRow } from "../log/read";
import { clearFinding } from "./finding-rows";
import type { ActionChange, Projection } from "./projection";

type Sum = Omit<typeof toolHours.$inferSelect, "flagged">;

/** One tool, and the first and last of its hours that a commit changed. */
interface Span extends Pick<Sum, "tool" | "operation"> {
  first: number;
  last: number;
}

/** Calls with no recorded time would all fall in the hour of their import. */
const isCounted = (row: ActionRow | undefined): row is ActionRow =>
  row?.reviewMode === "alert" &&
  row.timed &&
  !isRead({ kind: row.kind ?? undefined }) &&
  row.attempts + row.standingEffects > 0;

function changesVolume({ before, after }: ActionChange): boolean {
  if (!isCounted(before) || !isCounted(after)) return isCounted(before) || isCounted(after);
  const fields = ["tool", "operation", "amountMinor", "currency"] as const;
  return before.at.getTime() !== after.at.getTime() || fields.some((field) => before[field] !== after[field]);
}

/** What to add to `tool_hours`: each changed action leaves its old hour and joins its new one. */
function differences(changes: readonly ActionChange[]): Sum[] {
  const sums = new Map<string, Sum>();
  function add(row: ActionRow | undefined, sign: number): void {
    if (!isCounted(row)) return;
    const hour = new Date(hourOf(row.at.getTime()));
    const group = { tool: row.tool ?? "", operation: row.operation ?? "", hour, currency: row.currency ?? "" };
    const name = JSON.stringify(group);
    const sum = sums.get(name) ?? { workspaceId: row.workspaceId, ...group, count: 0, minor: 0 };
    sums.set(name, { ...sum, count: sum.count + sign, minor: sum.minor + sign * Math.abs(row.amountMinor ?? 0) });
  }
  for (const { before, after } of changes.filter(changesVolume)) {
    add(before, -1);
    add(after, 1);
  }
  return [...sums.values()];
}

function spansOf(sums: Sum[]): Span[] {
  const spans = new Map<string, Span>();
  for (const { tool, operation, hour } of sums) {
    const { first = +hour, last = +hour } = spans.get(`${tool}\n${operation}`) ?? {};
    spans.set(`${tool}\n${operation}`, { tool, operation, first: Math.min(first, +hour), last: Math.max(last, +hour) });
  }
  return [...spans.values()];
}

const { workspaceId, tool, operation, hour, currency, count, minor, flagged } = toolHours;

const addSums = bulkInsert(toolHours, {
  only: ["tool", "operation", "hour", "currency", "count", "minor"],
  conflict: {
    target: [workspaceId, tool, operation, hour, currency],
    set: { count: sql`${count} + ${excluded(count)}`, minor: sql`${minor} + ${excluded(minor)}` },
  },
});

type Stored = HourlyVolume & { flagged: boolean; firstEver: number | null };

const inMs = (time: SQLWrapper): SQL<number> => sql`date_part('epoch', ${time}) * 1000`;

/**
 * A change bears on the week after it. If it moved the tool's first hour, it also bears on the week after the next
 * busy hour, which has gained or lost its full week of history.
 */
const findHoursAround = compiled((given: Given<Pick<Span, "tool" | "operation"> & { from: Time; last: Time }>) => {
  const ofTool = and(eq(tool, given.tool), eq(operation, given.operation));
  const firstBusy = (when?: SQL) =>
    query
      .select({ hour: min(hour) })
      .from(toolHours)
      .where(and(ofTool, sql`${count} > 0`, when));
  const end = sql`coalesce(${firstBusy(sql`${hour} > ${given.last}`)}, ${given.last}) + interval '168 hours'`;
  return query
    .select({ hour: inMs(hour), currency, count, minor, flagged, firstEver: inMs(firstBusy()) })
    .from(toolHours)
    .where(and(ofTool, sql`${hour} between ${given.from} and ${end}`));
});

/** The finding names the first action of its hour. */
async function raise(store: Store, key: Key, span: Span, from: number, spike: Spike): Promise<void> {
  const [first] = await store
    .select({ actionKey: actions.key, at: actions.at })
    .from(actions)
    .where(
      and(
        gte(actions.at, new Date(from)),
        lt(actions.at, new Date(from + HOUR_MS)),
        eq(actions.tool, span.tool),
        eq(sql`coalesce(${actions.operation}, '')`, span.operation),
        eq(actions.reviewMode, "alert"),
        sql`${actions.timed} and ${actions.attempts} + ${actions.standingEffects} > 0`,
      ),
    )
    .orderBy(actions.at, actions.key)
    .limit(1);
  if (!first) return;
  const holding = { ...first, holds: true, spike };
  await store
    .insert(findings)
    .values({ key, kind: "anomaly", ...holding })
    .onConflictDoUpdate({ target: [findings.workspaceId, findings.key], set: holding });
}

async function judge(store: Store, workspace: Workspace, span: Span): Promise<void> {
  const around = { ...span, from: timeAt(span.first - WEEK_MS), last: timeAt(span.last) };
  const stored: Stored[] = await findHoursAround(store, around);
  const keyOf = (time: number): Key => keysOf(workspace).digest("finding", `${span.tool}\n${span.operation}\n${time}`);
  const flag = (time: number, flagged: boolean) =>
    store
      .update(toolHours)
      .set({ flagged })
      .where(and(eq(tool, span.tool), eq(operation, span.operation), eq(hour, new Date(time))));

  const spikes = findSpikes(stored, Math.max(span.first, (stored[0]?.firstEver ?? Infinity) + WEEK_MS));
  const explained = stored.filter((one) => one.flagged && one.hour >= span.first && !spikes.has(one.hour));
  await Promise.all([
    ...[...spikes].flatMap(([time, spike]) => [raise(store, keyOf(time), span, time, spike), flag(time, true)]),
    ...explained.flatMap((one) => [clearFinding(store, { key: keyOf(one.hour) }), flag(one.hour, false)]),
  ]);
}

/** Sums each `alert` tool by hour, and keeps an `anomaly` open for every hour that is far above its past week. */
export const volumeProjection: Projection = {
  wants: (commit) => commit.actions.some(changesVolume),
  async apply(store, commit) {
    const sums = differences(commit.actions);
    await Promise.all([addSums(store, sums), ...spansOf(sums).map((span) => judge(store, commit.workspace, span))]);
  },
};
