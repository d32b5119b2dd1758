import type { Cell } from "@/lib/domain/measures";
import type { SeenRelease } from "@/lib/domain/releases";
import { addDays, comparedPeriods, type Days, dayOf, inBars, lengthOf, type Period } from "@/lib/domain/trend";
import type { Caller } from "@/lib/server/platform/caller";
import { filterText, periodSchema } from "@/lib/server/platform/filters";
import { lastBusyDay, readCells, readReleases } from "./cells";

export const performanceQuery = periodSchema.extend({ currency: filterText.optional() });

/** How the agents, or one of them, did in a period and in as many days before it. */
export interface Performance {
  agent?: string;
  period: Days;
  cells: Cell[];
  bars: (Days & { rows: Cell[] })[];
  /** Left out if the record does not reach back over most of it. */
  before?: { period: Days; cells: Cell[] };
  /** The versions that came into use in the period, oldest first. */
  released: SeenRelease[];
}

/** A version counts as released if it had been idle for this long, so that no read goes back to the log's start. */
const IDLE_DAYS = 90;
const LEAST_COVERED = 0.8;

/** With no period asked for, a log that has been quiet for the whole of the usual one shows its last busy days. */
export async function periodsFor(
  caller: Caller,
  asked: Period,
  agent?: string,
): Promise<ReturnType<typeof comparedPeriods>> {
  const today = dayOf(Date.now());
  const usual = comparedPeriods(asked, today);
  const last = (asked.from ?? asked.to) ? undefined : await lastBusyDay(caller, { agent, to: today });
  return last && last < usual.period.from ? comparedPeriods({}, last) : usual;
}

export async function readPerformance(caller: Caller, asked: Period, agent?: string): Promise<Performance> {
  const { period, before } = await periodsFor(caller, asked, agent);
  const [cells, earlier, releases] = await Promise.all([
    readCells(caller, { agent, ...period }, "day"),
    before ? readCells(caller, { agent, ...before }, "nothing") : [],
    readReleases(caller, { agent, from: addDays(before?.from ?? period.from, -IDLE_DAYS), to: period.to }),
  ]);
  // A log that began halfway through the earlier period would seem to have doubled since.
  const firstDay = releases[0]?.firstDay ?? period.from;
  const isComparable = before && lengthOf({ from: firstDay, to: before.to }) >= LEAST_COVERED * lengthOf(before);
  return {
    agent,
    period,
    cells,
    bars: inBars(cells, period),
    before: isComparable ? { period: before, cells: earlier } : undefined,
    released: releases.filter(({ version, firstDay }) => version !== "" && firstDay >= period.from),
  };
}
