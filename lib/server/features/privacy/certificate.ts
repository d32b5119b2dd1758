import { aliasOf, type Envelope, type Time } from "@/lib/domain/envelope";
import { countsOf, type ErasureCounts } from "@/lib/domain/erasure";
import type { Copies, ErasureRecord } from "@/lib/domain/events/staff";
import { canonicalJson } from "@/lib/log/canonical";
import { leafHash } from "@/lib/log/merkle";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { staffNames } from "../access/roster";
import { detailsOf, staffEnvelopes } from "../proof/staff-events";

/** An erasure as the log records it. It names no customer. */
export interface Certificate extends Copies {
  erasure_id: string;
  workspace: string;
  erased_at: Time;
  matched: ErasureRecord["matched"];
  /** A keyed digest of the id or address. A preview for the same one leads back here. */
  subject: string;
  reason: string | null;
  requested_by: string;
  confirmed_by: string | null;
  /** It was done again after a restore. */
  replayed: boolean;
  counts: ErasureCounts;
  /** How many events the preview listed as staying. */
  left: number;
  /** The `data.erased` event that all of this is read from. */
  event: { seq: number; leaf_hash: string };
}

async function certify({ workspace }: Caller, erasures: readonly Envelope<"data.erased">[]): Promise<Certificate[]> {
  const staff = erasures.flatMap(({ data: one }) => [
    one.requested_by,
    one.confirmed_by,
    ...one.exports.map(({ by }) => by),
  ]);
  const [details, names] = await Promise.all([
    detailsOf(workspace, erasures),
    staffNames(workspace, staff, { exact: true }),
  ]);
  const nameOf = (id: string): string => names.get(id) ?? id;
  return erasures.map((envelope) => {
    const record = envelope.data;
    return {
      erasure_id: record.erasure_id,
      workspace: workspace.name,
      erased_at: envelope.recorded_at,
      matched: record.matched,
      subject: aliasOf(record.subject_key),
      reason: details.get(envelope.seq)?.reason ?? null,
      requested_by: nameOf(record.requested_by),
      confirmed_by: record.confirmed_by && nameOf(record.confirmed_by),
      replayed: record.replayed,
      counts: record.counts ?? countsOf([record]),
      left: record.left ?? 0,
      exports: record.exports.map((one) => ({ ...one, by: nameOf(one.by) })),
      backups: record.backups,
      destinations: record.destinations,
      event: { seq: envelope.seq, leaf_hash: leafHash(canonicalJson(envelope)).toString("base64") },
    };
  });
}

export async function certificateOf(caller: Caller, erasureId: string): Promise<Certificate> {
  authorize(caller, "audit:read");
  const erasures = await staffEnvelopes(caller.workspace, ["data.erased"]);
  const [certificate] = await certify(
    caller,
    erasures.filter((one) => one.data.erasure_id === erasureId),
  );
  if (!certificate) throw notFound("erasure");
  return certificate;
}

/** Newest first. */
export async function recentCertificates(caller: Caller, limit: number): Promise<Certificate[]> {
  authorize(caller, "audit:read");
  return certify(caller, (await staffEnvelopes(caller.workspace, ["data.erased"])).slice(-limit).reverse());
}
