import { storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Checkpoint } from "@/lib/log/checkpoint";
import { leafHash } from "@/lib/log/merkle";
import { inclusionSpans, provesInclusion, spanHash } from "@/lib/log/proofs";
import { type Failure, fail, failureOf } from "@/lib/log/verdict";
import { storedPages } from "@/lib/server/core/log/stored";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { publicKeys } from "@/lib/server/platform/keyring";
import { checkActions } from "./check-actions";
import { accountFor, checkEvent } from "./check-event";
import { checkpointNow, keptCheckpoints, signedSoFar } from "./checkpoints";
import { scopeOfTrace, seqsIn } from "./scope";
import { type Alarm, readState, type SealView, sealOf } from "./seal";
import { heldTraces, removalsIn } from "./staff-events";
import { subtreeHashes } from "./tree";

export interface LogStatus extends SealView {
  size: number;
  checkpoint?: string;
  /** Newest first. */
  publicKeys: string[];
  pastFailure?: Alarm;
}

export async function logStatus(caller: Caller): Promise<LogStatus> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const [seal, { size }, pastFailure] = await Promise.all([
    sealOf(caller),
    signedSoFar(workspace),
    readState(workspace, "past-failure"),
  ]);
  const status: LogStatus = { ...seal, size, pastFailure, publicKeys: publicKeys().reverse() };
  // A checkpoint that does not open is already the seal's failure.
  await failureOf(async () => {
    status.checkpoint = (await keptCheckpoints(workspace, "newest"))[0]?.note;
  });
  return status;
}

/** A page checks this many of a trace's events. Its export proves them all. */
const MOST_PROVEN = 200;

export interface TraceProof {
  total: number;
  /** The events that were checked, each with its leaf's hash. */
  events: { seq: number; type: string; leafHash: string; actionKey?: Key }[];
  checkpoint?: string;
  publicKey: string;
  failure?: Failure;
  isHeld: boolean;
}

async function checkpointOver(workspace: Workspace, seq: number): Promise<Checkpoint> {
  const [kept] = await keptCheckpoints(workspace, "newest");
  return kept && kept.size > seq ? kept : checkpointNow(workspace);
}

async function proveEvents(
  workspace: Workspace,
  seqs: number[],
  checkpoint: Checkpoint,
): Promise<TraceProof["events"]> {
  const paths = seqs.map((seq) => inclusionSpans(seq, checkpoint.size));
  const spans = [...new Map(paths.flat().map((span) => [span.join(), span])).values()];
  const subtrees = await subtreeHashes(workspace, spans);
  const hashes = new Map(spans.map((span, place) => [span.join(), spanHash(subtrees[place] ?? [])]));
  const checked = [];
  for await (const rows of storedPages(storeOf(workspace), seqs)) {
    for (const row of rows) {
      const leaf = leafHash(row.envelope);
      const { seq, event_type: type, detail_digest, action_key: actionKey } = checkEvent(workspace, row, leaf);
      checked.push({ seq, type, leaf, actionKey, lacksDetail: detail_digest !== undefined && row.body === null });
    }
  }
  const missing = checked.flatMap(({ seq, lacksDetail }) => (lacksDetail ? { layer: "detail" as const, seq } : []));
  if (missing.length > 0) accountFor(missing, await removalsIn(workspace));
  return checked.map(({ seq, type, leaf, actionKey }, place) => {
    const proof = (paths[place] ?? []).flatMap((span) => hashes.get(span.join()) ?? []);
    if (!provesInclusion(checkpoint, seq, leaf, proof))
      fail("log_rewritten", null, `Event ${seq} cannot be tied to the signed checkpoint.`);
    return { seq, type, actionKey, leafHash: leaf.toString("base64") };
  });
}

/** Checks a trace's events, as they are stored now, against a signed checkpoint, and what is shown of its actions against them. */
export async function proveTrace(caller: Caller, traceKey: Key): Promise<TraceProof> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const store = storeOf(workspace);
  const scope = await scopeOfTrace(store, traceKey);
  const [all, holds] = await Promise.all([seqsIn(store, scope), heldTraces(workspace)]);
  const seqs = all.slice(0, MOST_PROVEN);
  const proof: TraceProof = {
    total: all.length,
    events: [],
    publicKey: publicKeys().at(-1) ?? "",
    isHeld: holds.has(traceKey),
  };
  const failure = await failureOf(async () => {
    const checkpoint = await checkpointOver(workspace, seqs.at(-1) ?? 0);
    const proven = await proveEvents(workspace, seqs, checkpoint);
    await checkActions(workspace, [...new Set(proven.flatMap(({ actionKey }) => actionKey ?? []))]);
    proof.events = proven;
    proof.checkpoint = checkpoint.note;
  });
  return { ...proof, failure };
}
