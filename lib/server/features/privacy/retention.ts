import { type Sql, sql } from "@/db/client";
import { DEFAULT_RETENTION, problemWith, type Retention, retentionInWords, shortens } from "@/lib/domain/retention";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { staffEnvelopes } from "../proof/staff-events";
import { requestChange } from "../two-person/duties";
import { checkedReason } from "./reason";

export async function retentionOf(caller: Caller, db: Sql = sql()): Promise<Retention> {
  authorize(caller, "log:read");
  const last = (await staffEnvelopes(caller.workspace, ["retention.changed"], db)).at(-1);
  return last?.data.to ?? DEFAULT_RETENTION;
}

export async function applyPeriods(book: Book, caller: Caller, to: Retention, reason: string): Promise<void> {
  const from = await retentionOf(caller, book.tx);
  book.append(staffEvent(caller, "retention.changed", { data: { from, to } }, { reason }));
}

/** A longer period holds at once. A shorter one, asked for by a person, waits for a second admin. */
export async function setRetention(
  caller: Caller,
  to: Retention,
  reason: string,
): Promise<"unchanged" | "changed" | "requested"> {
  authorize(caller, "privacy:manage");
  const problem = problemWith(to);
  if (problem) throw invalid(problem);
  const why = checkedReason(reason);
  const outcome = await change(caller, async (book) => {
    const from = await retentionOf(caller, book.tx);
    if (!shortens(from, to) && !shortens(to, from)) return "unchanged";
    if (shortens(from, to) && caller.kind !== "operator") return from;
    await applyPeriods(book, caller, to, why);
    return "changed";
  });
  if (typeof outcome === "string") return outcome;
  const summary = `Keep ${retentionInWords(to)}`;
  await requestChange(caller, { kind: "retention", summary, params: { from: outcome, to }, reason: why });
  return "requested";
}
