import { createCipheriv, createDecipheriv } from "node:crypto";
import { anyOf } from "@/db/queries";
import { evidence } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { LoggedEvent } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { keyring, reloadKeyring } from "@/lib/server/platform/keyring";
import { pooledRandom } from "@/lib/server/platform/keys";
import type { JsonObject } from "@/sdk/src/contract";

// Sealed bytes: the key's place in the keyring (2), a nonce (12), AES-256-GCM text, and its tag (16).
const HEADER = 14;
const TAG = 16;

function keyAt(place: number): Buffer {
  const key = keyring().evidence[place] ?? reloadKeyring().evidence[place];
  if (!key) throw new Error(`Evidence key ${place} is not in this node's keyring. Copy the current keyring to it.`);
  return Buffer.from(key, "base64url");
}

export function sealEvidence(workspace: Pick<Workspace, "logId">, text: string): Buffer {
  const place = keyring().evidence.length - 1;
  const nonce = pooledRandom(HEADER - 2);
  const cipher = createCipheriv("aes-256-gcm", keyAt(place), nonce).setAAD(Buffer.from(workspace.logId));
  const parts = [Buffer.of(place >> 8, place), nonce, cipher.update(text, "utf8"), cipher.final()];
  return Buffer.concat([...parts, cipher.getAuthTag()]);
}

/** The plain text, whose SHA-256 is the envelope's `evidence_digest`. Throws if the bytes were changed. */
export function openEvidence(workspace: Pick<Workspace, "logId">, sealed: Buffer): string {
  const decipher = createDecipheriv("aes-256-gcm", keyAt(sealed.readUInt16BE(0)), sealed.subarray(2, HEADER));
  decipher.setAAD(Buffer.from(workspace.logId)).setAuthTag(sealed.subarray(-TAG));
  return Buffer.concat([decipher.update(sealed.subarray(HEADER, -TAG)), decipher.final()]).toString();
}

export interface Originals {
  /** By the detail's field names: `input`, `output`, `text` and so on. */
  fields: JsonObject;
  /** Retention or erasure has removed the evidence, so `fields` holds only what the detail shows. */
  gone: boolean;
}

/**
 * Each event's full payloads, by seq. Evidence stores only the fields that the detail does not hold whole.
 * This checks no permission: the caller must, and must log the opening first.
 */
export async function originalsOf(
  workspace: Workspace,
  events: readonly LoggedEvent[],
): Promise<Map<number, Originals>> {
  const seqs = events.flatMap(({ envelope }) => (envelope.evidence_digest ? envelope.seq : []));
  const rows =
    seqs.length === 0 ? [] : await storeOf(workspace).select().from(evidence).where(anyOf(evidence.seq, seqs));
  const sealed = new Map(rows.map((row) => [row.seq, row.sealed]));
  return new Map(
    events.map(({ envelope, detail }) => {
      const bytes = sealed.get(envelope.seq);
      const { salt: _, ...hidden } = bytes ? (JSON.parse(openEvidence(workspace, bytes)) as JsonObject) : {};
      const fields: JsonObject = {};
      if (detail?.input !== undefined) fields.input = detail.input;
      if (detail?.output !== undefined) fields.output = detail.output;
      return [
        envelope.seq,
        { fields: { ...fields, ...hidden }, gone: envelope.evidence_digest !== undefined && !bytes },
      ];
    }),
  );
}
