import { sql } from "@/db/client";
import type { ToolEntry } from "@/lib/domain/catalogue";
import type { Period } from "@/lib/domain/trend";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { dailySums } from "../questions/source";

/** Of the actions that could have carried a field, how many did. */
export interface Sent {
  sent: number;
  of: number;
}

export interface Coverage {
  tool: string;
  operation?: string;
  /** The entry that covers it, if any. */
  entry?: ToolEntry;
  actions: number;
  gated: number;
  idempotencyKey: Sent;
  reference: Sent;
  agentVersion: Sent;
  customer: Sent;
}

type Sums = Record<"actions" | "gated" | "ran" | "keyed" | "done" | "referenced" | "versioned" | "named", number>;

const NOT_NEEDED: Sent = { sent: 0, of: 0 };

/** Every tool that has been called, busiest first. */
export async function toolCoverage(caller: Caller, period: Period = {}): Promise<Coverage[]> {
  authorize(caller, "log:read");
  const db = sql();
  const total = (column: string, where = db`true`) =>
    db`coalesce(sum(${db(column)}) filter (where ${where}), 0)::bigint`;
  const ran = () => db`a.attempts > 0`;
  const done = () => db`a.state in ('completed', 'reconciled')`;
  const [{ catalogue }, rows] = await Promise.all([
    settingsOf(caller.workspace),
    db<(Sums & { tool: string; operation: string })[]>`
      select a.tool, a.operation, ${total("actions")} as actions, ${total("actions", db`a.gated`)} as gated,
        ${total("actions", ran())} as ran, ${total("with_idempotency_key", ran())} as keyed,
        ${total("actions", done())} as done, ${total("with_reference", done())} as referenced,
        ${total("actions", db`a.agent_version <> ''`)} as versioned, ${total("with_customer")} as named
      ${dailySums(caller, period)} and a.tool <> '' group by 1, 2 order by 3 desc, 1, 2`,
  ]);
  return rows.map(({ tool, operation, actions, gated, ...sums }) => {
    const entry = catalogue.find(tool, operation)?.entry;
    // A read is safe to repeat, and leaves nothing to refer to.
    const reads = entry?.kind === "read";
    return {
      tool,
      operation: operation || undefined,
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
