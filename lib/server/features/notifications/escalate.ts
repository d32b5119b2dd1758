import { and, eq, inArray, lt, lte, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { escalations } from "@/db/schema/notifications";
import { type Store, storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { escalatesAt } from "@/lib/domain/approvers";
import type { Catalogue } from "@/lib/domain/catalogue";
import { type Envelope, isAhead } from "@/lib/domain/envelope";
import { change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller } from "@/lib/server/platform/caller";

const MOST_AT_ONCE = 200;

export type Escalation = Pick<typeof escalations.$inferSelect, "seq" | "actionKey" | "dueAt">;

export function escalationOf(catalogue: Catalogue, request: Envelope, action: Action): Escalation {
  const { key, tool, operation, permission } = action;
  const seconds = tool === undefined ? undefined : catalogue.find(tool, operation)?.entry.approval?.escalate_after_s;
  const asked = request.recorded_at;
  const dueAt = permission.escalation?.at ?? escalatesAt(asked, permission.expiresAt ?? asked, seconds);
  return { seq: request.seq, actionKey: key, dueAt: new Date(dueAt) };
}

/** It replaces that of an earlier request for the same action. */
export async function schedule(store: Store, escalation: Escalation): Promise<void> {
  await Promise.all([
    store
      .delete(escalations)
      .where(and(eq(escalations.actionKey, escalation.actionKey), lt(escalations.seq, escalation.seq))),
    store.insert(escalations).values(escalation).onConflictDoNothing(),
  ]);
}

/** Appends `approval.escalated` to the requests that are due and unanswered. Their notices follow from the log. */
export async function escalateDue(caller: Caller): Promise<void> {
  const due = (from: Pick<Store, "select">, limit: number) =>
    from
      .select({ seq: escalations.seq })
      .from(escalations)
      .where(lte(escalations.dueAt, sql`now()`))
      .orderBy(escalations.seq)
      .limit(limit);
  if ((await due(storeOf(caller.workspace), 1)).length === 0) return;
  await change(caller, async (book) => {
    const rows = await book.store
      .delete(escalations)
      .where(inArray(escalations.seq, due(query, MOST_AT_ONCE)))
      .returning({ actionKey: escalations.actionKey });
    await book.load(rows.map(({ actionKey }) => actionKey));
    for (const { actionKey } of rows) {
      const action = book.action(actionKey);
      if (action?.state !== "awaiting_approval" || !isAhead(action.permission.expiresAt, book.now)) continue;
      const fields = { source: "gate", action_key: actionKey, approver_group: action.permission.groups[0] } as const;
      book.append(staffEvent(caller, "approval.escalated", fields));
    }
  });
}
