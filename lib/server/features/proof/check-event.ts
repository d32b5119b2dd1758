import type { Envelope } from "@/lib/domain/envelope";
import { type Layer, type Removal, removalFinder } from "@/lib/log/removals";
import { sha256 } from "@/lib/log/sha256";
import { fail } from "@/lib/log/verdict";
import { openEvidence } from "@/lib/server/core/log/evidence";
import type { StoredEvent } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";

const REPEATED = [
  ["seq", "seq"],
  ["eventType", "event_type"],
  ["source", "source"],
  ["dedupeKey", "dedupe_key"],
  ["actionKey", "action_key"],
  ["traceKey", "trace_key"],
  ["conversationKey", "conversation_key"],
] as const;

function envelopeIn({ seq, envelope, leafPrefix }: StoredEvent, leaf: Buffer): Envelope {
  try {
    if (leaf.readInt32BE(0) === leafPrefix) return JSON.parse(envelope) ?? {};
  } catch {
    // Text that is not JSON is no envelope either.
  }
  fail("event_changed", seq, `Event ${seq} was changed: its envelope does not have the hash that was recorded.`);
}

function checkEvidence(workspace: Workspace, { seq, evidence_digest: digest }: Envelope, sealed: Buffer): void {
  try {
    if (sha256(openEvidence(workspace, sealed)) === digest) return;
  } catch {
    const hint = "It was changed, unless the keys were rotated and this node still has the old keyring.json.";
    fail("evidence_changed", seq, `The evidence of event ${seq} does not open. ${hint}`);
  }
  fail("evidence_changed", seq, `The evidence of event ${seq} was changed.`);
}

/** Holds a row's columns, and whatever detail and evidence it has, to its envelope. */
export function checkEvent(workspace: Workspace, row: StoredEvent, leaf: Buffer): Envelope {
  const { seq, body, sealed } = row;
  const envelope = envelopeIn(row, leaf);
  for (const [column, field] of REPEATED) {
    if (row[column] === (envelope[field] ?? null)) continue;
    fail("event_changed", seq, `Event ${seq} was changed or moved: its ${field} differs from its envelope's.`);
  }
  if (body !== null && sha256(body) !== envelope.detail_digest) {
    fail("detail_changed", seq, `The detail of event ${seq} was changed.`);
  }
  if (sealed !== null) checkEvidence(workspace, envelope, sealed);
  return envelope;
}

export function accountFor(missing: readonly { layer: Layer; seq: number }[], removals: readonly Removal[]): void {
  for (const { layer, seq } of missing) {
    if (removalFinder(removals, layer, seq, seq)(seq)) continue;
    fail(`${layer}_missing`, seq, `The ${layer} of event ${seq} is missing, and no erasure or retention covers it.`);
  }
}
