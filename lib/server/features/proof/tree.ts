import { sql } from "@/db/client";
import { Frontier, leafHash, STORED_LEVEL } from "@/lib/log/merkle";
import { type Span, type Subtree, subtreesOf, type TreeHead } from "@/lib/log/proofs";
import { fail } from "@/lib/log/verdict";
import type { Workspace } from "@/lib/server/platform/caller";

/** The log's size and root, as the database states them. */
export async function headOf(workspace: Workspace): Promise<TreeHead> {
  const [head] = await sql()<{ size: number; frontier: Buffer }[]>`
    select size, frontier from log_heads where workspace_id = ${workspace.id}`;
  if (!head || !Frontier.fits(head.size, head.frontier)) fail("tree_changed", null, "The log's head was changed.");
  return { size: head.size, root: new Frontier(head.size, head.frontier).root() };
}

export const nodeName = ({ level, index }: Subtree): string => `${level}/${index}`;

export async function storedNodes(workspace: Workspace, nodes: readonly Subtree[]): Promise<Map<string, Buffer>> {
  if (nodes.length === 0) return new Map();
  const rows = await sql()<(Subtree & { hash: Buffer })[]>`
    select n.level, n.index, n.hash
    from unnest(${nodes.map(({ level }) => level)}::smallint[], ${nodes.map(({ index }) => index)}::bigint[]) as w (level, index),
    lateral (select * from tree_nodes where workspace_id = ${workspace.id} and level = w.level and index = w.index limit 1) n`;
  return new Map(rows.map((row) => [nodeName(row), row.hash]));
}

const leavesOf = ({ level, index }: Subtree): number[] =>
  Array.from({ length: 2 ** level }, (_, at) => index * 2 ** level + at);

async function leafHashes(workspace: Workspace, seqs: readonly number[]): Promise<Map<number, Buffer>> {
  const hashes = new Map<number, Buffer>();
  if (seqs.length === 0) return hashes;
  await sql()<{ seq: number; envelope: string }[]>`
    select e.seq, e.envelope from unnest(${[...new Set(seqs)]}::bigint[]) as w (seq),
    lateral (select * from events where workspace_id = ${workspace.id} and seq = w.seq limit 1) e
  `.forEach(({ seq, envelope }) => void hashes.set(seq, leafHash(envelope)));
  return hashes;
}

/** For each span, the hashes of its perfect subtrees: the upper ones as stored, the lower ones from the events. */
export async function subtreeHashes(workspace: Workspace, spans: readonly Span[]): Promise<Buffer[][]> {
  const subtrees = spans.map(subtreesOf);
  const isStored = ({ level }: Subtree): boolean => level >= STORED_LEVEL;
  const all = [...new Map(subtrees.flat().map((subtree) => [nodeName(subtree), subtree])).values()];
  const lower = all.filter((subtree) => !isStored(subtree));
  const [nodes, leaves] = await Promise.all([
    storedNodes(workspace, all.filter(isStored)),
    leafHashes(workspace, lower.flatMap(leavesOf)),
  ]);
  for (const subtree of lower) {
    const tree = new Frontier();
    for (const seq of leavesOf(subtree))
      tree.append(leaves.get(seq) ?? fail("event_missing", seq, `Event ${seq} is missing.`));
    nodes.set(nodeName(subtree), tree.root());
  }
  const hashOf = (subtree: Subtree): Buffer =>
    nodes.get(nodeName(subtree)) ?? fail("tree_changed", null, `Node ${nodeName(subtree)} of the tree is missing.`);
  return subtrees.map((span) => span.map(hashOf));
}
