import type { Draft, LogEventType } from "@/lib/domain/envelope";
import { sha256 } from "@/lib/log/sha256";
import type { Workspace } from "@/lib/server/platform/caller";
import { pooledRandom } from "@/lib/server/platform/keys";
import { sealEvidence } from "../log/evidence";

/** A draft whose detail and evidence are in their stored form. Sealing is the costly part, and needs no lock. */
export interface SealedDraft<Type extends LogEventType = LogEventType> extends Draft<Type> {
  stored: { body?: string; detailDigest?: string; sealed?: Buffer; evidenceDigest?: string };
}

/** The salt dies with the text, so that the digest in the envelope cannot confirm a guess at what was erased. */
function salted(value: object | undefined): string | undefined {
  const text = value && JSON.stringify(value);
  return text && text !== "{}" ? `{"salt":"${pooledRandom(12).toString("base64url")}",${text.slice(1)}` : undefined;
}

export function seal(workspace: Workspace, { event, detail, evidence }: Draft): SealedDraft {
  const body = salted(detail);
  const plain = salted(evidence);
  const stored = {
    body,
    detailDigest: body && sha256(body),
    sealed: plain === undefined ? undefined : sealEvidence(workspace, plain),
    evidenceDigest: plain && sha256(plain),
  };
  return { event, detail, stored };
}
