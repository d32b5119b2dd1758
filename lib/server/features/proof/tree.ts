import { and, eq, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { events, logHeads, treeNodes } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { Frontier, leafHash, STORED_LEVEL } from "@/lib/log/merkle";
import { type Span, type Subtree, subtreesOf, type TreeHead } from "@/lib/log/proofs";
import { fail } from "@/lib/log/verdict";
import type { Workspace } from "@/lib/server/platform/caller";

const readHead = compiled(() => query.select({ size: logHeads.size, frontier: logHeads.frontier }).from(logHeads));

export const sizeOf = async (workspace: Workspace): Promise<number> =>
  (await readHead(storeOf(workspace), {}))[0]?.size ?? 0;

/** The log's size and root, as the database states them. */
export async function headOf(workspace: Workspace): Promise<TreeHead> {
  const [head] = await readHead(storeOf(workspace), {});
  if (!head || !Frontier.fits(head.size, head.frontier)) fail("tree_changed", null, "The log's head was changed.");
  return { size: head.size, root: new Frontier(head.size, head.frontier).root() };
}

export const nodeName = ({ level, index }: Subtree): string => `${level}/${index}`;

const findNodes = compiled((given: Given<{ levels: number[]; indexes: number[] }>) => {
  const node = query
    .select()
    .from(treeNodes)
    .where(and(eq(treeNodes.level, sql`wanted.level`), eq(treeNodes.index, sql`wanted.index`)))
    .limit(1)
    .as("node");
  return query
    .select({ level: node.level, index: node.index, hash: node.hash })
    .from(sql`unnest(${given.levels}::smallint[], ${given.indexes}::bigint[]) as wanted (level, index)`)
    .crossJoinLateral(node);
});

export async function storedNodes(workspace: Workspace, nodes: readonly Subtree[]): Promise<Map<string, Buffer>> {
  if (nodes.length === 0) return new Map();
  const [levels, indexes] = [nodes.map(({ level }) => level), nodes.map(({ index }) => index)];
  const rows = await findNodes(storeOf(workspace), { levels, indexes });
  return new Map(rows.map((row) => [nodeName(row), row.hash]));
}

const leavesOf = ({ level, index }: Subtree): number[] =>
  Array.from({ length: 2 ** level }, (_, at) => index * 2 ** level + at);

const ENVELOPES_AT_ONCE = 2000;

async function leafHashes(workspace: Workspace, seqs: readonly number[]): Promise<Map<number, Buffer>> {
  const hashes = new Map<number, Buffer>();
  for (const [batch] of inBatches([...new Set(seqs)], ENVELOPES_AT_ONCE)) {
    const rows = await storeOf(workspace)
      .select({ seq: events.seq, envelope: events.envelope })
      .from(events)
      .where(anyOf(events.seq, batch));
    for (const { seq, envelope } of rows) hashes.set(seq, leafHash(envelope));
  }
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
