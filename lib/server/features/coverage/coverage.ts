import { and, type Column, desc, eq, gt, gte, inArray, lte, max, ne, type SQL, sql } from "drizzle-orm";
import { actionCounts as counts } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { ToolEntry } from "@/lib/domain/catalogue";
import type { Period } from "@/lib/domain/trend";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CalledTool } from "./recent-calls";

/** Of the actions that could have carried a field, how many did. */
export interface Sent {
  sent: number;
  of: number;
}

export interface Coverage extends CalledTool {
  /** The entry that covers it, if any. */
  entry?: ToolEntry;
  actions: number;
  gated: number;
  idempotencyKey: Sent;
  reference: Sent;
  agentVersion: Sent;
  customer: Sent;
}

const NOT_NEEDED: Sent = { sent: 0, of: 0 };

const total = (column: Column, where: SQL = sql`true`): SQL<number> =>
  sql`coalesce(sum(${column}) filter (where ${where}), 0)`.mapWith(Number);

const RAN = gt(counts.attempts, 0);
const DONE = inArray(counts.state, ["completed", "reconciled"]);

/** Every tool that has been called, busiest first. */
export async function toolCoverage(caller: Caller, period: Period = {}): Promise<Coverage[]> {
  authorize(caller, "log:read");
  const ofTools = storeOf(caller.workspace)
    .select({
      tool: counts.tool,
      operation: counts.operation,
      lastDay: max(counts.day),
      actions: total(counts.actions),
      gated: total(counts.actions, eq(counts.gated, true)),
      ran: total(counts.actions, RAN),
      keyed: total(counts.withIdempotencyKey, RAN),
      done: total(counts.actions, DONE),
      referenced: total(counts.withReference, DONE),
      versioned: total(counts.actions, ne(counts.agentVersion, "")),
      named: total(counts.withCustomer),
    })
    .from(counts)
    .where(
      and(
        gt(counts.actions, 0),
        ne(counts.tool, ""),
        period.from ? gte(counts.day, period.from) : undefined,
        period.to ? lte(counts.day, period.to) : undefined,
      ),
    )
    .groupBy(counts.tool, counts.operation)
    .orderBy(desc(total(counts.actions)), counts.tool, counts.operation);
  const [{ catalogue }, rows] = await Promise.all([settingsOf(caller.workspace), ofTools]);
  return rows.map(({ tool, operation, lastDay, actions, gated, ...sums }) => {
    const entry = catalogue.find(tool, operation)?.entry;
    // A read is safe to repeat, and leaves nothing to refer to.
    const reads = entry?.kind === "read";
    return {
      tool,
      operation: operation || undefined,
      lastDay,
      entry,
      actions,
      gated,
      idempotencyKey: reads ? NOT_NEEDED : { sent: sums.keyed, of: sums.ran },
      reference: reads ? NOT_NEEDED : { sent: sums.referenced, of: sums.done },
      agentVersion: { sent: sums.versioned, of: actions },
      customer: { sent: sums.named, of: actions },
    };
  });
}
