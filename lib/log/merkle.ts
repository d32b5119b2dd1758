import { hash } from "node:crypto";

/** The database keeps the tree's nodes from this level up. One of them spans 64 events. */
export const STORED_LEVEL = 6;

const HASH_BYTES = 32;
const EMPTY_ROOT = hash("sha256", "", "buffer");

/** Reused for every inner node: the byte 1, then both children. */
const pair = Buffer.alloc(1 + 2 * HASH_BYTES, 1);

/** By way of text, since `Buffer.from` draws on a pool, and memory of its own costs as much as the hashing. */
const digestOf = (bytes: Buffer): Buffer => Buffer.from(hash("sha256", bytes, "binary"), "binary");

export function leafHash(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(1 + Buffer.byteLength(text));
  bytes[0] = 0;
  bytes.write(text, 1);
  return digestOf(bytes);
}

export function nodeHash(left: Buffer, right: Buffer): Buffer {
  pair.set(left, 1);
  pair.set(right, 1 + HASH_BYTES);
  return digestOf(pair);
}

/** The right edge of an RFC 6962 tree: enough to extend it and to give its root, in a few hashes. */
export class Frontier {
  #size: number;
  /** The roots of the perfect subtrees, largest first. */
  readonly #peaks: Buffer[] = [];

  constructor(size = 0, bytes: Buffer = Buffer.alloc(0)) {
    if (!Frontier.fits(size, bytes)) throw new Error(`This is not the edge of a tree of ${size} leaves.`);
    this.#size = size;
    for (let at = 0; at < bytes.length; at += HASH_BYTES) this.#peaks.push(bytes.subarray(at, at + HASH_BYTES));
  }

  /** A tree has one peak for each 1 in its size's binary form. */
  static fits(size: number, bytes: Buffer): boolean {
    return size >= 0 && bytes.length === size.toString(2).replaceAll("0", "").length * HASH_BYTES;
  }

  get size(): number {
    return this.#size;
  }

  /** `onNode` hears of each node that this leaf completes, from `STORED_LEVEL` up. */
  append(leaf: Buffer, onNode?: (level: number, index: number, hash: Buffer) => void): void {
    this.appendSubtree(0, leaf, onNode);
  }

  /** Appends 2^level leaves by their root alone. The size so far must be a multiple of their number. */
  appendSubtree(level: number, root: Buffer, onNode?: (level: number, index: number, hash: Buffer) => void): void {
    let index = this.#size / 2 ** level;
    if (!Number.isInteger(index)) throw new Error(`No subtree of level ${level} starts at leaf ${this.#size}.`);
    this.#size += 2 ** level;
    let node = root;
    for (let height = level + 1; index % 2 === 1; height++) {
      node = nodeHash(this.#peaks.pop() as Buffer, node);
      index = (index - 1) / 2;
      if (height >= STORED_LEVEL) onNode?.(height, index, node);
    }
    this.#peaks.push(node);
  }

  toBytes(): Buffer {
    return Buffer.concat(this.#peaks);
  }

  root(): Buffer {
    if (this.#size === 0) return EMPTY_ROOT;
    return this.#peaks.reduceRight((right, left) => nodeHash(left, right));
  }
}
