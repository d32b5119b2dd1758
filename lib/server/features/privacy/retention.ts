import type { Store } from "@/db/store";
import { DEFAULT_RETENTION, type Retention } from "@/lib/domain/retention";
import { type Book, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { staffEnvelopes } from "../proof/staff-events";

export async function retentionOf(caller: Caller, store?: Store): Promise<Retention> {
  authorize(caller, "log:read");
  const last = (await staffEnvelopes(caller.workspace, ["retention.changed"], store)).at(-1);
  return last?.data.to ?? DEFAULT_RETENTION;
}

export async function applyPeriods(book: Book, caller: Caller, to: Retention, reason: string): Promise<void> {
  const from = await retentionOf(caller, book.store);
  book.append(staffEvent(caller, "retention.changed", { data: { from, to } }, { reason }));
}
