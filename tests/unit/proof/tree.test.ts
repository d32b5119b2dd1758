import fc from "fast-check";
import { expect, test } from "vitest";
import { Frontier, leafHash, nodeHash, STORED_LEVEL } from "@/lib/log/merkle";
import {
  consistencySpans,
  inclusionSpans,
  provesConsistency,
  provesInclusion,
  spanHash,
  subtreesOf,
} from "@/lib/log/proofs";
import { countOf, firstOutside, overlaps, pagesOf, rangesOf, seqsOf } from "@/lib/log/ranges";

const LEAVES = Array.from({ length: 300 }, (_, seq) => leafHash(`event ${seq}`));

/** RFC 6962's own recursive definition. */
function rootOf(start, end) {
  if (end - start === 1) return LEAVES[start];
  const split = start + 2 ** Math.ceil(Math.log2(end - start) - 1);
  return nodeHash(rootOf(start, split), rootOf(split, end));
}
const nodeAt = ({ level, index }) => rootOf(index * 2 ** level, (index + 1) * 2 ** level);
const proofOf = (spans) => spans.map((span) => spanHash(subtreesOf(span).map(nodeAt)));
const headOf = (size) => ({ size, root: rootOf(0, size) });

const twoSizes = fc
  .tuple(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 300 }))
  .map((pair) => pair.sort((a, b) => a - b));
const forSizes = (check) =>
  fc.assert(
    fc.property(twoSizes, ([small, large]) => void check(small, large)),
    { seed: 6 },
  );

test("a frontier that is stored and taken up again gives the root, and each upper node once", () => {
  forSizes((pause, size) => {
    let tree = new Frontier();
    const nodes = [];
    for (const leaf of LEAVES.slice(0, size)) {
      tree.append(leaf, (level, index, hash) => nodes.push({ level, index, hash }));
      if (tree.size === pause) tree = new Frontier(pause, tree.toBytes());
    }
    expect(tree.root()).toEqual(rootOf(0, size));
    expect(nodes).toHaveLength([0, 1, 2].reduce((sum, up) => sum + (size >> (STORED_LEVEL + up)), 0));
    for (const node of nodes) expect(node.hash).toEqual(nodeAt(node));
  });
});

test("one leaf and the subtrees around it give the root", () => {
  forSizes((end, size) => {
    const tree = new Frontier();
    for (const subtree of subtreesOf([0, end - 1])) tree.appendSubtree(subtree.level, nodeAt(subtree));
    tree.append(LEAVES[end - 1]);
    for (const subtree of subtreesOf([end, size])) tree.appendSubtree(subtree.level, nodeAt(subtree));
    expect(tree.root()).toEqual(rootOf(0, size));
  });
});

test("proofs hold for the true leaf and the true old root, and for no other", () => {
  const forged = leafHash("forged");
  forSizes((small, size) => {
    const path = proofOf(inclusionSpans(small - 1, size));
    expect([LEAVES[small - 1], forged].map((leaf) => provesInclusion(headOf(size), small - 1, leaf, path))).toEqual([
      true,
      false,
    ]);
    const proof = proofOf(consistencySpans(small, size));
    expect(
      [rootOf(0, small), forged].map((root) => provesConsistency({ size: small, root }, headOf(size), proof)),
    ).toEqual([true, false]);
  });
});

test("ranges behave as the sets they stand for", () => {
  const seqs = fc.array(fc.nat(40), { maxLength: 40 });
  const property = fc.property(seqs, seqs, fc.nat(40), fc.nat(5), (held, wanted, from, length) => {
    const ranges = rangesOf(held);
    const sorted = [...new Set(held)].sort((a, b) => a - b);
    expect([seqsOf(ranges), [...pagesOf(ranges, 3)].flat(), countOf(ranges)]).toEqual([sorted, sorted, sorted.length]);
    expect(overlaps(ranges, from, from + length)).toBe(held.some((seq) => seq >= from && seq <= from + length));
    expect(firstOutside(ranges, rangesOf(wanted))).toBe(seqsOf(rangesOf(wanted)).find((seq) => !held.includes(seq)));
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});
