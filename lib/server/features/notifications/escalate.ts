import { type Sql, sql } from "@/db/client";
import type { Action } from "@/lib/domain/action";
import type { Catalogue } from "@/lib/domain/catalogue";
import { addMs, type Envelope, type Key, msBetween } from "@/lib/domain/envelope";
import { change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller, Workspace } from "@/lib/server/platform/caller";

/** A request escalates after its tool's `escalate_after_s`, or else halfway to its deadline. */
export async function scheduleEscalation(
  tx: Sql,
  workspace: Workspace,
  catalogue: Catalogue,
  request: Envelope,
  { key, tool = "", operation, permission }: Action,
): Promise<void> {
  const seconds = catalogue.find(tool, operation)?.entry.approval?.escalate_after_s;
  const asked = request.recorded_at;
  const dueAt = addMs(asked, seconds ? seconds * 1000 : msBetween(asked, permission.expiresAt ?? asked) / 2);
  await tx`delete from escalations where workspace_id = ${workspace.id} and action_key = ${key} and seq < ${request.seq}`;
  await tx`insert into escalations values (${workspace.id}, ${request.seq}, ${key}, ${dueAt}) on conflict do nothing`;
}

/** Appends `approval.escalated` to the requests that are due and unanswered. Their notices follow from the log. */
export async function escalateDue(caller: Caller): Promise<void> {
  const due = (db: Sql) => db`from escalations where workspace_id = ${caller.workspace.id} and due_at <= now()`;
  if ((await sql()`select ${due(sql())} limit 1`).length === 0) return;
  await change(caller, async (book) => {
    const rows = await book.tx<{ actionKey: Key }[]>`
      delete ${due(book.tx)} and seq in (select seq ${due(book.tx)} order by seq limit 200) returning action_key`;
    await book.load(rows.map(({ actionKey }) => actionKey));
    for (const { actionKey } of rows) {
      const action = book.action(actionKey);
      if (action?.state !== "awaiting_approval" || (action.permission.expiresAt ?? "") <= book.now) continue;
      const fields = { source: "gate", action_key: actionKey, approver_group: action.permission.group } as const;
      book.append(staffEvent(caller, "approval.escalated", fields));
    }
  });
}
