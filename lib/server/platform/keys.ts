import { createHmac, hash, randomBytes } from "node:crypto";
import { aliasOf, type Key, keyInAlias } from "@/lib/domain/envelope";
import { searchForm } from "@/lib/domain/search-terms";
import type { Source } from "@/sdk/src/contract";
import { redactText } from "@/sdk/src/redact/index";
import type { Workspace } from "./caller";
import { keyring } from "./keyring";

/** A workspace's keyed digests. Without the keyring, none can be tested against a guess. */
export interface Keys {
  /** The key of an id, or of its alias. */
  id(id: string): Key;
  /** Equal for texts that differ only in case, spaces or a leading `#`. */
  search(text: string): Key;
  /** Each source has event ids of its own, so that no client can take one that a provider's notice will need. */
  event(source: Source, id: string): Key;
  digest(purpose: "content" | "call" | "finding" | "bucket", text: string): Key;
  /** The id or label as it may be stored in the clear: itself, or its alias if it is too long, or holds a secret or personal data. */
  label(text: string): string;
  inputHash(actionKey: Key, callKey: Key): string;
  idempotencyKey(tenantKey: Key | undefined, actionKey: Key, inputHash: string): string;
  /** A secret of its own for another use. */
  derive(purpose: string): Buffer;
}

/** Up to five labels share one index entry, which PostgreSQL holds to 2,704 bytes. */
const LONGEST_LABEL_BYTES = 512;

const fitsAnIndex = (text: string): boolean =>
  text.length * 3 <= LONGEST_LABEL_BYTES || Buffer.byteLength(text) <= LONGEST_LABEL_BYTES;

function makeKeys(root: string, logId: string): Keys {
  const derive = (purpose: string): Buffer => createHmac("sha256", root).update(`${logId} ${purpose}`).digest();
  // A cut SHA-256 with the key in front cannot be extended, and costs a third of an HMAC. There are ten an event.
  const keyed = (purpose: string): ((text: string) => Key) => {
    const prefix = derive(purpose).toString("base64url", 0, 16);
    return (text) => hash("sha256", prefix + text, "base64url").slice(0, 16) as Key;
  };
  const digests = {
    content: keyed("content"),
    call: keyed("call"),
    finding: keyed("finding"),
    bucket: keyed("bucket"),
  };
  const [ofId, ofSearch] = [keyed("id"), keyed("search")];
  const [salt, idempotency] = [derive("input hash").toString("hex"), derive("idempotency").toString("hex")];
  const id = (text: string): Key => (text[0] === "~" && keyInAlias(text)) || ofId(text);
  return {
    id,
    search: (text) => ofSearch(searchForm(text)),
    event: (source, text) => digests.content(`${source} ${text}`),
    digest: (purpose, text) => digests[purpose](text),
    label: (text) => (fitsAnIndex(text) && redactText(text).shown === text ? text : aliasOf(id(text))),
    inputHash: (actionKey, callKey) => `sha256:${hash("sha256", salt + actionKey + callKey)}`,
    idempotencyKey: (tenantKey, actionKey, inputHash) =>
      `idem_${hash("sha256", `${idempotency} ${tenantKey ?? ""} ${actionKey} ${inputHash}`).slice(0, 32)}`,
    derive,
  };
}

const made = new Map<string, { root: string; keys: Keys }>();

export function keysOf({ logId }: Workspace): Keys {
  const root = keyring().digest;
  let known = made.get(logId);
  if (known?.root !== root) {
    known = { root, keys: makeKeys(root, logId) };
    made.set(logId, known);
  }
  return known.keys;
}

let pool: Buffer = Buffer.alloc(0);

/** Asking the system for a few bytes at a time would cost more than the hashing that they salt. */
export function pooledRandom(length: number): Buffer {
  if (pool.length < length) pool = randomBytes(16_384);
  const bytes = pool.subarray(0, length);
  pool = pool.subarray(length);
  return bytes;
}

export const newId = (prefix: string): string => `${prefix}_${pooledRandom(12).toString("hex")}`;
