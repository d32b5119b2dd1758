import { type NoteKey, openNote, type Signer, signNote } from "./note";
import type { TreeHead } from "./proofs";

/** A signed statement of a log's size and root, as in https://c2sp.org/tlog-checkpoint. */
export interface Checkpoint extends TreeHead {
  origin: string;
  /** The whole signed text. */
  note: string;
}

export function signCheckpoint(origin: string, { size, root }: TreeHead, signers: readonly Signer[]): Checkpoint {
  return { origin, size, root, note: signNote(`${origin}\n${size}\n${root.toString("base64")}\n`, signers) };
}

/** Reads what a note claims, and checks no signature. */
export function parseCheckpoint(note: string): Checkpoint | undefined {
  const [, origin, size, root] = /^(.+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/.exec(note) ?? [];
  return origin && root ? { origin, size: Number(size), root: Buffer.from(root, "base64"), note } : undefined;
}

/** Undefined unless one of the keys signed it. */
export function openCheckpoint(note: string, keys: readonly NoteKey[]): Checkpoint | undefined {
  return openNote(note, keys) && parseCheckpoint(note);
}
