import { eq, type Placeholder, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { Detail, LoggedEvent } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { parseEnvelope } from "./fields";

// One event may hold a megabyte, so no count of events bounds a read. These parts bound it in bytes. The database
// adds up sizes, which it knows without reading the text, and sends nothing of the events past the budget.

/** What an event counts for beside its text. It gives a budget a largest number of events. */
const OVERHEAD_BYTES = 256;

/** A query that stops at this many events has still met one that is past the budget, if there are more. */
export const mostEventsIn = (budget: number): number => Math.ceil(budget / OVERHEAD_BYTES) + 2;

/** To join to an event laterally. In a plain join on a new stretch of the log, the planner expects one row. */
export const detailOf = (seq: SQLWrapper) =>
  query.select({ body: details.body }).from(details).where(eq(details.seq, seq)).limit(1).as("detail");

interface Weighing {
  envelope: SQLWrapper;
  /** Absent if no detail is wanted. */
  body?: SQLWrapper;
  /** A larger detail is left out, and does not count. */
  largestBody: number;
  /** The order in which the budget is spent, which must be the query's own. */
  order: SQLWrapper;
  budget: Placeholder;
}

/** The columns of a `Weighed` event. The first event always fits. */
export function weighed({ envelope, body = sql`null::text`, largestBody, order, budget }: Weighing) {
  const bodyBytes: SQL<number | null> = sql`octet_length(${body})`;
  const isSmall = sql`${bodyBytes} <= ${sql.raw(`${largestBody}`)}`;
  const bytes = sql`${sql.raw(`${OVERHEAD_BYTES}`)} + octet_length(${envelope})
    + case when ${isSmall} then ${bodyBytes} else 0 end`;
  const spent = sql`sum(${bytes}) over (order by ${order} rows between unbounded preceding and 1 preceding)`;
  const fits = sql`coalesce(${spent}, 0) <= ${budget}::bigint`;
  return {
    envelope: sql<string | null>`case when ${fits} then ${envelope} end`,
    body: sql<string | null>`case when ${fits} and ${isSmall} then ${body} end`,
    bodyBytes,
  };
}

export interface Weighed {
  /** Null past the budget. */
  envelope: string | null;
  body: string | null;
  bodyBytes: number | null;
}

export const fits = <Row extends Weighed>(row: Row): row is Row & { envelope: string } => row.envelope !== null;

export const bytesOf = ({ envelope, body }: Weighed): number =>
  OVERHEAD_BYTES + (envelope?.length ?? 0) + (body?.length ?? 0);

export const parseDetail = (body: string | null): Detail | null =>
  body === null ? null : (JSON.parse(body) as Detail);

/** A detail that was left out is empty, and so is not taken for one that was erased. */
export const toWeighedEvent = ({ envelope, body, bodyBytes }: Weighed & { envelope: string }): LoggedEvent =>
  body === null && bodyBytes !== null
    ? { envelope: parseEnvelope(envelope), detail: {}, leftOutBytes: bodyBytes }
    : { envelope: parseEnvelope(envelope), detail: parseDetail(body) };

export const isLeftOut = ({ leftOutBytes }: LoggedEvent): boolean => leftOutBytes !== undefined;

/** Of the details that were left out, those that a budget allows: `foremost`, and then the smallest first. */
export function affordable(events: LoggedEvent[], foremost: LoggedEvent[], budget: number): LoggedEvent[] {
  const sizeOf = ({ leftOutBytes = 0 }: LoggedEvent): number => leftOutBytes;
  const inOrder = new Set([
    ...foremost.filter(isLeftOut),
    ...events.filter(isLeftOut).sort((a, b) => sizeOf(a) - sizeOf(b)),
  ]);
  let left = budget;
  return [...inOrder].filter((event) => {
    left -= sizeOf(event);
    return left >= 0;
  });
}

const readDetails = compiled((given: Given<{ seqs: number[] }>) =>
  query.select({ seq: details.seq, body: details.body }).from(details).where(anyOf(details.seq, given.seqs)),
);

/** Gives these events the details that were left out of them. */
export async function fillDetails(workspace: Workspace, events: LoggedEvent[]): Promise<void> {
  if (events.length === 0) return;
  const rows = await readDetails(storeOf(workspace), { seqs: events.map(({ envelope }) => envelope.seq) });
  const bodies = new Map(rows.map(({ seq, body }) => [seq, body]));
  for (const event of events) {
    event.detail = parseDetail(bodies.get(event.envelope.seq) ?? null);
    event.leftOutBytes = undefined;
  }
}
