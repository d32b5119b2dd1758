import { z } from "zod";
import { storeOf } from "@/db/store";
import { type FieldsOf, type LoggedEvent, type Time, timeOf } from "@/lib/domain/envelope";
import { compareEvents } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { loadActions, toLoggedEvent } from "@/lib/server/core/log/read";
import { storedPages } from "@/lib/server/core/log/stored";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import type { JsonObject } from "@/sdk/src/contract";

const WHY = "Give a reason. It goes in the log beside your name.";

export const Reason = z.string(WHY).trim().min(1, WHY).max(1000, "Keep the reason to 1,000 characters.");

export const RevealRequest = z.object(
  {
    action_id: z.string("Give the action_id.").min(1, "Give the action_id."),
    reason: Reason,
    from: z.int().min(0).optional().describe("The `next` of an earlier reply"),
  },
  "Send an object with action_id and reason.",
);

/** One event's unmasked fields, such as `input` and `output`, beside what tells which event it is. */
type Payload = JsonObject & { seq: number; event_type: string; occurred_at: Time };

export interface Revealed {
  action_id: string;
  payloads: Payload[];
  /** The events whose evidence or detail retention or an erasure has removed. What is left of them is still masked. */
  removed: number[];
  /** Set if there was more than one reply holds: the event to go on from. */
  next?: number;
}

/** Resolves once the opening is on disk, so that nothing is ever read without a trace. */
export async function logOpening(
  caller: Caller,
  type: "evidence.revealed" | "contact.revealed",
  fields: FieldsOf<"evidence.revealed">,
  reason: string,
): Promise<void> {
  await change(caller, async (book) => {
    const draft = staffEvent(caller, type, fields, { reason });
    await book.loadFor([draft]);
    book.append(draft);
  });
}

export async function revealEvidence(caller: Caller, request: unknown): Promise<Revealed> {
  authorize(caller, "evidence:read");
  const { action_id, reason, from = 0 } = checked(RevealRequest, request);
  const key = keysOf(caller.workspace).id(action_id);
  const [loaded] = await loadActions(caller, [key], { details: false });
  if (!loaded) throw notFound("action");
  await logOpening(caller, "evidence.revealed", { action_key: key }, reason);

  const revealed: Revealed = { action_id: shownId(loaded.row.actionId, key), payloads: [], removed: [] };
  const seqs = loaded.events.flatMap(({ envelope: { seq } }) => (seq >= from ? seq : []));
  const { value: rows = [] } = await storedPages(storeOf(caller.workspace), seqs, "evidence").next();
  const page: LoggedEvent[] = rows.map(toLoggedEvent);
  revealed.next = seqs.sort((a, b) => a - b)[page.length];
  const originals = await originalsOf(caller.workspace, page);
  for (const { envelope, detail } of page.sort((a, b) => compareEvents(a.envelope, b.envelope))) {
    const { seq, event_type } = envelope;
    const { fields = {}, gone } = originals.get(seq) ?? {};
    if (gone || (envelope.detail_digest && !detail)) revealed.removed.push(seq);
    if (Object.keys(fields).length > 0)
      revealed.payloads.push({ seq, event_type, occurred_at: timeOf(envelope), ...fields });
  }
  return revealed;
}
