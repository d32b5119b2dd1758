import { and, gte, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { DAY_MS } from "@/lib/domain/durations";
import { aliasOf, type Time, timeAt } from "@/lib/domain/envelope";
import type { HeaderLine } from "@/lib/log/export-format";
import { overlaps, pushRange, type Range, rangesOf, union } from "@/lib/log/ranges";
import type { Removal } from "@/lib/log/removals";
import { envelopeField } from "@/lib/server/core/log/fields";
import type { Workspace } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { seqsOfTrace, traceKeyOf } from "./scope";
import { staffEnvelopes } from "./staff-events";

const WINDOW = 20_000;

/** With none of these, everything. A day is a UTC day, and both ends count; a time given as `to` does not. */
export interface ExportScope {
  trace?: string;
  from?: string;
  to?: string;
}

export interface Selection {
  scope: HeaderLine["scope"];
  ranges: Range[];
}

function instant(name: "from" | "to", text: string | undefined): Time | undefined {
  if (text === undefined) return undefined;
  const isDay = z.iso.date().safeParse(text).success;
  if (!isDay && !z.iso.datetime({ offset: true }).safeParse(text).success) {
    throw invalid(`"${name}" must be a day such as 2026-07-15, or a time such as 2026-07-15T09:00:00Z.`);
  }
  return timeAt(Date.parse(text) + (isDay && name === "to" ? DAY_MS : 0));
}

/** By when each event happened, as on the screens. That is no order of the log's, so all of it is read. */
async function happenedIn(workspace: Workspace, size: number, from = "0", to = ":"): Promise<Range[]> {
  const ranges: Range[] = [];
  for (let start = 0; start < size; start += WINDOW) {
    const timed = storeOf(workspace)
      .select({
        seq: events.seq,
        at: sql<string>`coalesce(${envelopeField("occurred_at")}, ${envelopeField("recorded_at")})`,
      })
      .from(events)
      .where(and(gte(events.seq, start), lt(events.seq, Math.min(start + WINDOW, size))))
      .orderBy(events.seq);
    for (const { seq, at } of await timed) if (at >= from && at < to) pushRange(ranges, seq);
  }
  return ranges;
}

/** Which of the first `size` events are asked for. */
export async function select(workspace: Workspace, asked: ExportScope, size: number): Promise<Selection> {
  const [from, to] = [instant("from", asked.from), instant("to", asked.to)];
  if (asked.trace !== undefined) {
    if (from || to) throw invalid("Export either one trace or a period, not both.");
    const key = await traceKeyOf(workspace, asked.trace);
    const seqs = await seqsOfTrace(storeOf(workspace), key);
    return { scope: { kind: "trace", trace: aliasOf(key) }, ranges: rangesOf(seqs.filter((seq) => seq < size)) };
  }
  if (!from && !to) return { scope: { kind: "everything", size }, ranges: size > 0 ? [[0, size - 1]] : [] };
  if (from && to && from >= to) throw invalid('The period ends before it starts. Swap "from" and "to".');
  return { scope: { kind: "period", from, to }, ranges: await happenedIn(workspace, size, from, to) };
}

/** Adds the events that applied the catalogues which were in force for these. */
export async function withRules(workspace: Workspace, ranges: Range[]): Promise<Range[]> {
  const applied = (await staffEnvelopes(workspace, ["tools.applied"])).map(({ seq }) => seq);
  const inForce = applied.filter((seq, place) =>
    overlaps(ranges, seq, (applied[place + 1] ?? Number.MAX_SAFE_INTEGER) - 1),
  );
  return union([...ranges, ...rangesOf(inForce)]);
}

/** Adds the removals that account for missing detail: oldest first, since one's own reason may fall to a later one. */
export function withRemovals(ranges: Range[], removals: readonly Removal[]): Range[] {
  let all = ranges;
  for (const { seq, detail } of removals) {
    if (detail.some(([first, last]) => overlaps(all, first, last))) all = union([...all, [seq, seq]]);
  }
  return all;
}
