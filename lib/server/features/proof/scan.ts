import { performance } from "node:perf_hooks";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { storeOf } from "@/db/store";
import type { Checkpoint } from "@/lib/log/checkpoint";
import { Frontier, leafHash } from "@/lib/log/merkle";
import type { Subtree, TreeHead } from "@/lib/log/proofs";
import { LAYERS, type Layer, type Removal, removalFinder } from "@/lib/log/removals";
import { fail } from "@/lib/log/verdict";
import { type StoredEvent, storedPage } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { accountFor, checkEvent } from "./check-event";
import { checkpointInDatabase, failCut, keptCheckpoints } from "./checkpoints";
import { firstReplaced } from "./prefixes";
import { removalsIn } from "./staff-events";
import { headOf, nodeName, storedNodes } from "./tree";

/** How many events are read at a time, and the pause after each page. In the background, requests must not notice. */
const PACES = { full: { page: 2500, pauseMs: 0 }, background: { page: 250, pauseMs: 10 } };

/** How many events a background run reads while there is other work, so that writers keep the processor. */
export const BUSY_BUDGET = 2500;

/** Pauses, and says whether the process had other work for most of that time. */
async function isBusyFor(ms: number): Promise<boolean> {
  const before = performance.eventLoopUtilization();
  await sleep(ms);
  return performance.eventLoopUtilization(before).utilization > 0.5;
}

/** Where a pass over the log has got to. */
export interface Position {
  /** How many events it has read, and the edge of their tree in base64. */
  size: number;
  frontier: string;
  /** How many of them a signed checkpoint vouches for. */
  signed: number;
}

export const START: Position = { size: 0, frontier: "", signed: 0 };

/** A page, with the removals that were known before it was read. Later ones may cover layers that it still shows. */
interface Fetched {
  rows: StoredEvent[];
  removals: Removal[];
}

type Anchor = TreeHead | Checkpoint;

/** Reads the stored log in order, a page or two in memory at a time, and stops at the first thing that is wrong. */
export class Scan {
  private readonly tree: Frontier;
  private signed: number;
  /** The roots still to be met, the nearest last. */
  private anchors: Anchor[] = [];
  private removals: Removal[] = [];
  /** What the page being read leaves to be settled. */
  private page = Scan.blankPage();
  private wrongNode?: Subtree;

  constructor(
    private readonly workspace: Workspace,
    from: Position,
    private readonly pace: keyof typeof PACES = "full",
  ) {
    this.tree = new Frontier(from.size, Buffer.from(from.frontier, "base64"));
    this.signed = from.signed;
  }

  private static blankPage() {
    return {
      missing: [] as { layer: Layer; seq: number }[],
      nodes: [] as (Subtree & { hash: Buffer })[],
      unmet: undefined as Anchor | undefined,
      error: undefined as unknown,
    };
  }

  get position(): Position {
    return { size: this.tree.size, frontier: this.tree.toBytes().toString("base64"), signed: this.signed };
  }

  /** Reads on to the head, or for `limit` events, or fewer in the background of a busy process. Says whether it reached the head. */
  async run(limit = Number.POSITIVE_INFINITY, onPage?: (done: number, total: number) => void): Promise<boolean> {
    const { workspace, tree } = this;
    const checkpoints = await keptCheckpoints(workspace, tree.size);
    const stored = await checkpointInDatabase(workspace);
    const head = await headOf(workspace);
    const anchors: Anchor[] = [head, ...checkpoints, ...(stored ? [stored] : [])];
    this.anchors = anchors.filter(({ size }) => size >= tree.size).sort((a, b) => b.size - a.size);
    const unmet = this.meetAnchors();
    if (unmet) await this.failAnchor(unmet);
    if (tree.size < head.size) this.removals = await removalsIn(workspace, tree.size);

    const { page, pauseMs } = PACES[this.pace];
    const start = tree.size;
    let end = Math.min(head.size, start + limit);
    let next: Promise<Fetched> | undefined;
    while (tree.size < end) {
      const fetched = await (next ?? this.fetch(tree.size, Math.min(tree.size + page, end)));
      // At full pace the database reads the next page while this one is checked.
      const following = (fetched.rows.at(-1)?.seq ?? end) + 1;
      next = pauseMs === 0 && following < end ? this.fetch(following, Math.min(following + page, end)) : undefined;
      next?.catch(() => {});
      await setImmediate();
      await this.readPage(fetched);
      const isBusy = pauseMs > 0 && tree.size < end && (await isBusyFor(pauseMs));
      if (isBusy) end = Math.min(end, Math.max(tree.size, start + BUSY_BUDGET));
      onPage?.(tree.size, head.size);
    }
    if (end < head.size) {
      // The next run starts from the position alone, and would not know of it.
      if (this.wrongNode) this.failNode(this.wrongNode);
      return false;
    }
    const longest = Math.max(tree.size, this.anchors[0]?.size ?? 0);
    if (head.size < longest) failCut(head.size, longest);
    if (this.wrongNode) this.failNode(this.wrongNode);
    return true;
  }

  private async fetch(start: number, end: number): Promise<Fetched> {
    const { removals } = this;
    return { removals, rows: await storedPage(storeOf(this.workspace), start, end, "evidence") };
  }

  private async readPage({ rows, removals }: Fetched): Promise<void> {
    const start = this.tree.size;
    const last = rows.at(-1)?.seq ?? this.failMissing();
    const removed = {
      detail: removalFinder(removals, "detail", start, last),
      evidence: removalFinder(removals, "evidence", start, last),
    };
    const page = Scan.blankPage();
    this.page = page;
    try {
      for (const row of rows) if (!page.unmet) this.readRow(row, removed);
    } catch (error) {
      page.error = error;
    }

    if (page.unmet) await this.failAnchor(page.unmet);
    // An erasure may have run since the removals were read, so they are read again before anything is called lost.
    if (page.missing.length > 0) this.removals = await removalsIn(this.workspace, start);
    accountFor(page.missing, this.removals);
    if (page.error) throw page.error;
    const nodes = await storedNodes(this.workspace, page.nodes);
    this.wrongNode ??= page.nodes.find((node) => !nodes.get(nodeName(node))?.equals(node.hash));
  }

  private readRow(row: StoredEvent, removed: Record<Layer, (seq: number) => Removal | undefined>): void {
    const { tree, page } = this;
    const { seq } = row;
    if (seq < tree.size) fail("event_added", seq, `Event ${seq} is stored twice.`);
    if (seq > tree.size) this.failMissing();
    const leaf = leafHash(row.envelope);
    const envelope = checkEvent(this.workspace, row, leaf);
    for (const layer of LAYERS) {
      if (envelope[layer === "detail" ? "detail_digest" : "evidence_digest"] === undefined) continue;
      const isStored = (layer === "detail" ? row.body : row.sealed) !== null;
      const removal = removed[layer](seq);
      if (!isStored && !removal) page.missing.push({ layer, seq });
      if (isStored && removal) {
        fail(
          `${layer}_returned`,
          seq,
          `The ${layer} of event ${seq} is stored again, though event ${removal.seq} removed it.`,
        );
      }
    }
    tree.append(leaf, (level, index, hash) => page.nodes.push({ level, index, hash }));
    if (this.anchors.at(-1)?.size === tree.size) page.unmet = this.meetAnchors();
  }

  /** Compares the tree so far with each root stated for its size, and returns one that differs. */
  private meetAnchors(): Anchor | undefined {
    const { tree, anchors } = this;
    const here = anchors.splice(anchors.findLastIndex(({ size }) => size > tree.size) + 1);
    const unmet = here.findLast(({ root }) => !root.equals(tree.root()));
    if (!unmet && here.some((anchor) => "note" in anchor)) this.signed = tree.size;
    return unmet;
  }

  private failMissing(): never {
    fail("event_missing", this.tree.size, `Event ${this.tree.size} is missing.`);
  }

  private async failAnchor(anchor: Anchor): Promise<never> {
    const seq = await firstReplaced(this.workspace, this.signed, anchor.size);
    if (seq !== undefined)
      fail("log_rewritten", seq, `Event ${seq} is not the event that was signed: it was replaced.`);
    const root = "note" in anchor ? "the signed checkpoint" : "the log's head";
    fail("log_rewritten", this.signed, `Events ${this.signed} to ${anchor.size - 1} do not add up to ${root}.`);
  }

  /** Judged last, since a replaced event spoils nodes too, and is the better thing to name. */
  private failNode({ level, index }: Subtree): never {
    const first = index * 2 ** level;
    fail("tree_changed", first, `The stored proof of events ${first} to ${first + 2 ** level - 1} was changed.`);
  }
}
