import { bulkInsert, type Statement } from "@/db/bulk";
import type { Sql } from "@/db/client";
import { toolHours } from "@/db/schema/findings";
import { isRead } from "@/lib/domain/action";
import { HOUR_MS, WEEK_MS } from "@/lib/domain/durations";
import { findSpikes, type HourlyVolume, hourOf, type Spike } from "@/lib/domain/volume";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { ActionRow } from "../log/read";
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

const addSums = bulkInsert(toolHours, {
  only: ["workspaceId", "tool", "operation", "hour", "currency", "count", "minor"],
  conflict: () => `on conflict (workspace_id, tool, operation, hour, currency)
    do update set count = tool_hours.count + excluded.count, minor = tool_hours.minor + excluded.minor`,
});

const ofTool = (tx: Sql, workspace: Workspace, { tool, operation }: Span) =>
  tx`workspace_id = ${workspace.id} and tool = ${tool} and operation = ${operation}`;

type Stored = HourlyVolume & { flagged: boolean; firstEver: number | null };

/**
 * A change bears on the week after it. If it moved the tool's first hour, it also bears on the week after the next
 * busy hour, which has gained or lost its full week of history.
 */
function hoursAround(tx: Sql, workspace: Workspace, span: Span): Promise<Stored[]> {
  const last = new Date(span.last);
  const busy = () => tx`from tool_hours where ${ofTool(tx, workspace, span)} and count > 0`;
  return tx<Stored[]>`
    select date_part('epoch', hour) * 1000 as hour, currency, count, minor::float8, flagged,
      (select date_part('epoch', min(hour)) * 1000 ${busy()}) as first_ever
    from tool_hours
    where ${ofTool(tx, workspace, span)} and hour >= ${new Date(span.first - WEEK_MS)}
      and hour <= coalesce((select min(hour) ${busy()} and hour > ${last}), ${last}) + interval '168 hours'`.execute();
}

function judge(tx: Sql, workspace: Workspace, span: Span, stored: Stored[]): Statement[] {
  const keyOf = (hour: number) => keysOf(workspace).digest("finding", `${span.tool}\n${span.operation}\n${hour}`);
  const flag = (hour: number, flagged: boolean) =>
    tx`update tool_hours set flagged = ${flagged} where ${ofTool(tx, workspace, span)} and hour = ${new Date(hour)}`;
  const raise = (hour: number, spike: Spike) => tx`
    insert into findings (workspace_id, key, kind, action_key, at, holds, spike)
    select workspace_id, ${keyOf(hour)}, 'anomaly', key, at, true, ${JSON.stringify(spike)}::text::jsonb from actions
    where workspace_id = ${workspace.id} and at >= ${new Date(hour)} and at < ${new Date(hour + HOUR_MS)}
      and tool = ${span.tool} and coalesce(operation, '') = ${span.operation}
      and review_mode = 'alert' and timed and attempts + standing_effects > 0
    order by at, key limit 1
    on conflict (workspace_id, key)
    do update set action_key = excluded.action_key, at = excluded.at, holds = true, spike = excluded.spike`;
  const clear = (hour: number) =>
    tx`update findings set holds = false where workspace_id = ${workspace.id} and key = ${keyOf(hour)}`;

  const spikes = findSpikes(stored, Math.max(span.first, (stored[0]?.firstEver ?? Infinity) + WEEK_MS));
  const explained = stored.filter(({ hour, flagged }) => flagged && hour >= span.first && !spikes.has(hour));
  return [
    ...[...spikes].flatMap(([hour, spike]) => [raise(hour, spike), flag(hour, true)]),
    ...explained.flatMap(({ hour }) => [clear(hour), flag(hour, false)]),
  ];
}

/** Sums each `alert` tool by hour, and keeps an `anomaly` open for every hour that is far above its past week. */
export const volumeProjection: Projection = {
  wants: ({ actions }) => actions.some(changesVolume),
  async apply(tx, { workspace, actions }) {
    const sums = differences(actions);
    const [, ...verdicts] = await Promise.all([
      addSums(tx, sums)[0]?.execute(),
      ...spansOf(sums).map(async (span) => judge(tx, workspace, span, await hoursAround(tx, workspace, span))),
    ]);
    await Promise.all(verdicts.flat());
  },
  async reset(tx, workspace) {
    await tx`delete from tool_hours where workspace_id = ${workspace.id}`;
  },
};
