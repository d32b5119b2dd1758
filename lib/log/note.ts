import { createPublicKey, hash, type KeyObject, sign, verify } from "node:crypto";

// Signed notes, as in https://c2sp.org/signed-note, with Ed25519 keys.

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;

export interface NoteKey {
  name: string;
  id: Buffer;
  publicKey: KeyObject;
  /** `name+id+key`: what an auditor is given. */
  text: string;
}

export interface Signer extends NoteKey {
  privateKey: KeyObject;
}

function noteKey(name: string, raw: Buffer): NoteKey {
  const typed = Buffer.concat([ED25519, raw]);
  const id = hash("sha256", Buffer.concat([Buffer.from(`${name}\n`), typed]), "buffer").subarray(0, KEY_ID_BYTES);
  const publicKey = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: raw.toString("base64url") },
  });
  return { name, id, publicKey, text: `${name}+${id.toString("hex")}+${typed.toString("base64")}` };
}

export function signerOf(name: string, privateKey: KeyObject): Signer {
  const { x = "" } = privateKey.export({ format: "jwk" });
  return { ...noteKey(name, Buffer.from(x, "base64url")), privateKey };
}

/** Undefined unless the text is a whole verifier key whose id fits it. */
export function parseNoteKey(text: string): NoteKey | undefined {
  const [, name, typed] = /^([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})$/.exec(text) ?? [];
  const key = name && typed ? noteKey(name, Buffer.from(typed, "base64").subarray(1)) : undefined;
  return key?.text === text ? key : undefined;
}

/** `text` must end in a newline. */
export function signNote(text: string, signers: readonly Signer[]): string {
  const lines = signers.map(({ name, id, privateKey }) => {
    const signature = sign(null, Buffer.from(text), privateKey);
    return `— ${name} ${Buffer.concat([id, signature]).toString("base64")}\n`;
  });
  return `${text}\n${lines.join("")}`;
}

/** The note's text, and a known key that signed it. Undefined if none did, or if a known key's signature is wrong. */
export function openNote(note: string, keys: readonly NoteKey[]): { text: string; key: NoteKey } | undefined {
  const gap = note.lastIndexOf("\n\n");
  if (gap < 0 || !note.endsWith("\n")) return undefined;
  const text = note.slice(0, gap + 1);
  let signedBy: NoteKey | undefined;
  for (const line of note.slice(gap + 2, -1).split("\n")) {
    const [, name, encoded] = /^— (\S+) (\S+)$/.exec(line) ?? [];
    if (!encoded) return undefined;
    const bytes = Buffer.from(encoded, "base64");
    const key = keys.find((known) => known.name === name && known.id.equals(bytes.subarray(0, KEY_ID_BYTES)));
    if (!key) continue;
    if (!verify(null, Buffer.from(text), key.publicKey, bytes.subarray(KEY_ID_BYTES))) return undefined;
    signedBy = key;
  }
  return signedBy && { text, key: signedBy };
}
