import { and, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Shape } from "@/db/shapes";
import { DAY_MS } from "@/lib/domain/durations";
import { isDay } from "@/lib/domain/zones";

/** A filter that is a switch: the condition, its opposite, or nothing if the switch is not set. */
export const holds = (condition: SQLWrapper, wanted: boolean | undefined): SQL | undefined =>
  wanted === undefined ? undefined : wanted ? sql`${condition}` : sql`(${condition}) is not true`;

export interface Instants {
  since?: Date;
  before?: Date;
}

/** A last day is included, and a last time is not. */
export const instantsOf = ({ from, to }: { from?: string; to?: string }): Instants => ({
  since: from ? new Date(from) : undefined,
  before: to ? new Date(Date.parse(to) + (isDay(to) ? DAY_MS : 0)) : undefined,
});

export const during = (time: SQLWrapper, { since, before }: Shape<Instants>): SQL | undefined =>
  and(since && sql`${time} >= ${since}`, before && sql`${time} < ${before}`);
