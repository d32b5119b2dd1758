import { bulkInsert } from "@/db/bulk";
import { statementPairs } from "@/db/schema/finance";
import { storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { aliasOf } from "@/lib/domain/envelope";
import type { Lesson, Pair } from "@/lib/domain/matching/model";
import { sha256 } from "@/lib/log/sha256";
import { recordEvents } from "@/lib/server/core/record/record";
import type { Caller } from "@/lib/server/platform/caller";
import { LIMITS } from "@/sdk/src/contract";

const PAIRS_PER_INSERT = 5000;

const insertPairs = bulkInsert(statementPairs, {
  conflict: { target: [statementPairs.workspaceId, statementPairs.rowId] },
});

export async function keepPairs({ workspace }: Caller, pairs: readonly Pair[]): Promise<void> {
  for (const [batch] of inBatches(pairs, PAIRS_PER_INSERT)) {
    const rows = batch.map((pair) => ({ workspaceId: workspace.id, ...pair }));
    await insertPairs(storeOf(workspace), rows);
  }
}

/** The event's id is the digest of what it says, so that saying it again changes nothing. */
function toEvent({ actionKey, reversal, reference, amount, at }: Lesson, reason: string): object {
  const said = [reason, actionKey, reversal, reference, amount?.minor, amount?.currency, at];
  return {
    event_id: `provider_${sha256(JSON.stringify(said))}`,
    event_type: reversal ? "effect.reversed" : "effect.confirmed",
    action_id: aliasOf(actionKey),
    external_reference: reference,
    amount,
    effect_at: new Date(at).toISOString(),
    reason,
  };
}

/** Puts in the log what a provider has said. `reason` says where, in words. Returns how many events were new. */
export async function recordLessons(
  caller: Caller,
  lessons: readonly Lesson[],
  reason: string,
  onProgress?: (share: number) => void,
): Promise<number> {
  let recorded = 0;
  for (const [batch, from] of inBatches(lessons, LIMITS.batchEvents)) {
    onProgress?.(from / lessons.length);
    const events = batch.map((lesson) => toEvent(lesson, reason));
    const { accepted, rejected } = await recordEvents(caller, events, { source: "provider" });
    if (rejected[0]) throw new Error(`The log refused a provider's event: ${rejected[0].message}`);
    recorded += accepted;
  }
  return recorded;
}
