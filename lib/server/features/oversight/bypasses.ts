import { and, count, desc, eq, gt, inArray, ne, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actionCounts, actions } from "@/db/schema/read";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { BYPASSES } from "@/lib/domain/oversight/words";
import type { Day } from "@/lib/domain/trend";
import { LIVE_STATES } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";
import { hasRun } from "../findings/filter";
import type { Span } from "./requests";

const readChanges = compiled((given: Given<{ from: Day; to: Day }>) => {
  const { agentId, agentVersion, gated, state, day, kind } = actionCounts;
  const all = sql`sum(${actionCounts.actions})`.mapWith(Number);
  const ran = sql`coalesce(sum(${actionCounts.actions}) filter (where ${inArray(state, RAN)}), 0)`.mapWith(Number);
  return query
    .select({ agent: agentId, version: agentVersion, gated, all, ran })
    .from(actionCounts)
    .where(
      and(
        gt(actionCounts.actions, 0),
        ne(kind, "read"),
        sql`${day} between ${given.from}::text::date and ${given.to}::text::date`,
      ),
    )
    .groupBy(agentId, agentVersion, gated)
    .orderBy(desc(ran), agentId, agentVersion);
});

/** The states of a change that took effect, or may have. */
export const RAN = [...LIVE_STATES, "reversed" as const];

/** A period's changes, by release and by whether the gate was asked. */
export const countChanges = (workspace: Workspace, days: { from: Day; to: Day }) =>
  readChanges(storeOf(workspace), days);

const readBypasses = compiled((given: Given<Span>) =>
  query
    .select({
      kind: findings.kind,
      count: count(),
      open: sql<number>`(count(*) filter (where ${findings.status} = 'open'))::int`,
      refused: sql<number>`(count(*) filter (where not ${hasRun}))::int`,
    })
    .from(findings)
    .innerJoin(byKey(actions), eq(actions.key, findings.actionKey))
    .where(
      and(
        inArray(findings.kind, BYPASSES),
        ne(findings.status, "cleared"),
        sql`${findings.at} >= ${given.since} and ${findings.at} < ${given.before}`,
      ),
    )
    .groupBy(findings.kind),
);

/** `refused` are those that were tried at the gate, and did not get by. */
export const countBypasses = (workspace: Workspace, span: Span) => readBypasses(plannedAfresh(workspace), span);
