import { z } from "zod";
import { type FieldsOf, type Time, timeOf } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { loadActions } from "@/lib/server/core/log/read";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import type { JsonObject } from "@/sdk/src/contract";

const WHY = "Give a reason. It goes in the log beside your name.";

export const Reason = z.string(WHY).trim().min(1, WHY).max(1000, "Keep the reason to 1,000 characters.");

export const RevealRequest = z.object(
  { action_id: z.string("Give the action_id.").min(1, "Give the action_id."), reason: Reason },
  "Send an object with action_id and reason.",
);

/** One event's unmasked fields, such as `input` and `output`, beside what tells which event it is. */
type Payload = JsonObject & { seq: number; event_type: string; occurred_at: Time };

export interface Revealed {
  action_id: string;
  payloads: Payload[];
  /** The events whose evidence or detail retention or an erasure has removed. What is left of them is still masked. */
  removed: number[];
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
  const { action_id, reason } = checked(RevealRequest, request);
  const key = keysOf(caller.workspace).id(action_id);
  const [loaded] = await loadActions(caller, [key]);
  if (!loaded) throw notFound("action");
  await logOpening(caller, "evidence.revealed", { action_key: key }, reason);

  const originals = await originalsOf(caller.workspace, loaded.events);
  const revealed: Revealed = { action_id: shownId(loaded.row.actionId, key), payloads: [], removed: [] };
  for (const { envelope, detail } of loaded.events) {
    const { seq, event_type } = envelope;
    const { fields = {}, gone } = originals.get(seq) ?? {};
    if (gone || (envelope.detail_digest && !detail)) revealed.removed.push(seq);
    if (Object.keys(fields).length > 0)
      revealed.payloads.push({ seq, event_type, occurred_at: timeOf(envelope), ...fields });
  }
  return revealed;
}
