import { and, desc, eq, gte, isNull, lt } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { plannedAfresh } from "@/db/store";
import type { SeenCall } from "@/lib/domain/blind-spots";
import { DAY_MS } from "@/lib/domain/durations";
import { fieldsOf } from "@/lib/domain/envelope";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";

export interface CalledTool {
  tool: string;
  operation?: string;
  /** The last day on which it was called. Its calls are looked for in the week that ends then. */
  lastDay: string | null;
}

/** Newest first. */
export async function recentActions(
  caller: Caller,
  { tool, operation, lastDay }: CalledTool,
  most: number,
): Promise<LoadedAction[]> {
  const end = Date.parse(lastDay ?? "") + DAY_MS;
  const rows = await plannedAfresh(caller.workspace)
    .select({ key: actions.key })
    .from(actions)
    .where(
      and(
        eq(actions.tool, tool),
        operation ? eq(actions.operation, operation) : isNull(actions.operation),
        lt(actions.at, new Date(end)),
        gte(actions.at, new Date(end - 7 * DAY_MS)),
      ),
    )
    .orderBy(desc(actions.at), desc(actions.firstSeq))
    .limit(most);
  return loadActions(
    caller,
    rows.map((row) => row.key),
  );
}

export function callOf({ events }: LoadedAction): SeenCall {
  const success = events.find(({ envelope }) => fieldsOf(envelope).result === "succeeded");
  return {
    input: events.find(({ detail }) => detail?.input !== undefined)?.detail?.input,
    output: success?.detail?.output,
    succeeded: success !== undefined,
  };
}
