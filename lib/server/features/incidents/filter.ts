import { eq } from "drizzle-orm";
import type { z } from "zod";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { aliasOf, timeAt } from "@/lib/domain/envelope";
import type { IncidentFilter } from "@/lib/domain/incidents/model";
import type { Workspace } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { isGiven } from "../reads/action-filter";
import { actionFilterSchema } from "../reads/filters";

/** The part of the actions list's filter that an incident can follow. */
export const incidentFilterSchema = actionFilterSchema.pick({
  agent: true,
  agent_version: true,
  tool: true,
  operation: true,
  kind: true,
  tenant_id: true,
  gated: true,
  from: true,
  to: true,
});
export type GivenFilter = z.output<typeof incidentFilterSchema>;

/** A filter as the log may hold it, with no id in the clear. Undefined if it names nothing. */
export function sealedFilter(workspace: Workspace, given: GivenFilter = {}): IncidentFilter | undefined {
  const { id, label } = keysOf(workspace);
  function each(values: string[] | undefined, seal: (text: string) => string): string[] | undefined {
    const named = [...new Set(values?.flatMap((text) => text.trim() || []))];
    return named.length > 0 ? named.map(seal) : undefined;
  }
  const { since, before } = instantsOf(given);
  if (since && before && since >= before) throw invalid("The period must end after it begins.");
  const filter: IncidentFilter = {
    agent: each(given.agent, label),
    agent_version: each(given.agent_version, label),
    tool: each(given.tool, label),
    operation: each(given.operation, label),
    kind: each(given.kind, label),
    tenant_id: each(given.tenant_id, (tenant) => aliasOf(id(tenant))),
    gated: given.gated,
    from: since && timeAt(since),
    to: before && timeAt(before),
  };
  if (filter.kind?.includes("read")) throw invalid("An incident holds changes, and no reads.");
  return isGiven(filter) ? filter : undefined;
}

/** The filter with its tenants' own ids, where an action still has them. */
export async function readableFilter(workspace: Workspace, filter: IncidentFilter): Promise<IncidentFilter> {
  if (!filter.tenant_id) return filter;
  async function idOf(alias: string): Promise<string> {
    const [row] = await storeOf(workspace)
      .select({ id: actions.tenantId })
      .from(byKey(actions))
      .where(eq(actions.tenantKey, keysOf(workspace).id(alias)))
      .limit(1);
    return row?.id ?? alias;
  }
  return { ...filter, tenant_id: await Promise.all(filter.tenant_id.map(idOf)) };
}
