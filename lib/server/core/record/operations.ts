import { anyOf } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { ReportedEvent } from "@/sdk/src/contract";

type Sent = Partial<Record<keyof ReportedEvent, unknown>> | null | undefined;

/** The actions of events that name a tool but leave out the operation by which the catalogue knows it. */
export const lackingOperation = (catalogue: Catalogue, events: readonly unknown[]): string[] =>
  (events as Sent[]).flatMap((event) => {
    const lacks = event && (event.operation ?? null) === null && catalogue.byOperationOnly.has(event.tool as string);
    return lacks && typeof event.action_id === "string" ? event.action_id : [];
  });

/** What other events, in the batch or in the log, say that these actions' operations are. */
export async function operationsOf(
  workspace: Workspace,
  actionIds: readonly string[],
  batch: readonly unknown[],
): Promise<Map<string, string>> {
  const ids = new Map(actionIds.map((id) => [keysOf(workspace).id(id), id]));
  const stored = await storeOf(workspace)
    .select({ key: actions.key, operation: actions.operation })
    .from(byKey(actions))
    .where(anyOf(actions.key, [...ids.keys()]));
  const operations = new Map<string, string>();
  for (const { key, operation } of stored) if (operation !== null) operations.set(ids.get(key) as string, operation);
  for (const event of batch as Sent[]) {
    const { action_id: id, operation } = event ?? {};
    if (typeof id === "string" && typeof operation === "string" && !operations.has(id)) operations.set(id, operation);
  }
  return operations;
}
