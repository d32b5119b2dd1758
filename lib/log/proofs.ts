import { nodeHash } from "./merkle";

/** The perfect subtree over leaves `index * 2^level` up to `(index + 1) * 2^level`. */
export interface Subtree {
  level: number;
  index: number;
}

/** The leaves from `start` up to, but without, `end`. */
export type Span = readonly [start: number, end: number];

/** The fewest perfect subtrees that cover a span, from left to right. */
export function subtreesOf([start, end]: Span): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let at = start; at < end; ) {
    let level = 0;
    while (at % 2 ** (level + 1) === 0 && at + 2 ** (level + 1) <= end) level++;
    subtrees.push({ level, index: at / 2 ** level });
    at += 2 ** level;
  }
  return subtrees;
}

/** The hash of a proof's span, from the hashes of `subtreesOf` it. */
export const spanHash = (subtrees: Buffer[]): Buffer => subtrees.reduceRight((right, left) => nodeHash(left, right));

function splitOf([start, end]: Span): number {
  let width = 1;
  while (width * 2 < end - start) width *= 2;
  return start + width;
}

/** Walks from the root towards a leaf until `arrived`. The siblings that it passed come lowest first. */
function descend(leaf: number, size: number, arrived: (span: Span) => boolean): { reached: Span; siblings: Span[] } {
  const siblings: Span[] = [];
  let span: Span = [0, size];
  while (!arrived(span)) {
    const split = splitOf(span);
    const [left, right]: [Span, Span] = [
      [span[0], split],
      [split, span[1]],
    ];
    siblings.unshift(leaf < split ? right : left);
    span = leaf < split ? left : right;
  }
  return { reached: span, siblings };
}

/** The spans whose hashes make up RFC 6962's audit path of a leaf. */
export function inclusionSpans(index: number, size: number): Span[] {
  return descend(index, size, ([start, end]) => end - start === 1).siblings;
}

/** The spans whose hashes make up RFC 6962's proof that a tree only grew. */
export function consistencySpans(oldSize: number, size: number): Span[] {
  const { reached, siblings } = descend(oldSize - 1, size, ([, end]) => end === oldSize);
  return reached[0] === 0 ? siblings : [reached, ...siblings];
}

export interface TreeHead {
  size: number;
  root: Buffer;
}

const allHashes = (hashes: readonly Buffer[]): boolean => hashes.every(({ length }) => length === 32);

export function provesInclusion(tree: TreeHead, index: number, leaf: Buffer, proof: readonly Buffer[]): boolean {
  if (index < 0 || index >= tree.size || !Number.isSafeInteger(tree.size)) return false;
  const spans = inclusionSpans(index, tree.size);
  if (proof.length !== spans.length || !allHashes([leaf, ...proof])) return false;
  let hash = leaf;
  for (const [step, [start]] of spans.entries()) {
    const sibling = proof[step] as Buffer;
    hash = start > index ? nodeHash(hash, sibling) : nodeHash(sibling, hash);
  }
  return hash.equals(tree.root);
}

export function provesConsistency(old: TreeHead, tree: TreeHead, proof: readonly Buffer[]): boolean {
  if (old.size < 1 || old.size > tree.size || !Number.isSafeInteger(tree.size)) return false;
  const spans = consistencySpans(old.size, tree.size);
  if (proof.length !== spans.length || !allHashes(proof)) return false;
  // An old tree that is perfect is itself the first node of the path, and is left out of the proof.
  const first = spans[0]?.[1] === old.size ? 1 : 0;
  let oldHash = first === 1 ? (proof[0] as Buffer) : old.root;
  let hash = oldHash;
  for (let step = first; step < spans.length; step++) {
    const sibling = proof[step] as Buffer;
    const isOld = (spans[step] as Span)[0] < old.size;
    if (isOld) oldHash = nodeHash(sibling, oldHash);
    hash = isOld ? nodeHash(sibling, hash) : nodeHash(hash, sibling);
  }
  return oldHash.equals(old.root) && hash.equals(tree.root);
}
