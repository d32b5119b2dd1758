import { sql } from "@/db/client";
import { isIn } from "@/lib/domain/collections";
import { DAY_MS } from "@/lib/domain/durations";
import { addMs, type Key, type Time, timeAt } from "@/lib/domain/envelope";
import type { Range } from "@/lib/log/ranges";
import type { Layer } from "@/lib/log/removals";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator, type Workspace } from "@/lib/server/platform/caller";
import { forget } from "./forget";
import { heldTraces } from "./holds";
import { retentionOf } from "./retention";

/** Small enough that the gate never waits long for the lock. */
const STEP = 1000;

export type Expired = Record<Layer | "held", number>;

/** The traces of open findings, and of actions that the gate is still waiting on. */
async function tracesInUse({ id }: Workspace): Promise<Set<Key>> {
  const rows = await sql()<{ key: Key }[]>`
    select coalesce(a.trace_key, a.key) as key
    from findings f join actions a on a.key = any(array[f.action_key, f.related_key])
    where f.workspace_id = ${id} and f.status = 'open'
    union select coalesce(trace_key, key) from actions where due_at is not null and workspace_id + 0 = ${id}`;
  return new Set(rows.map(({ key }) => key));
}

interface Candidate {
  seq: number;
  recordedAt: Time;
  traceKey: Key | null;
}

function nextCandidates({ tx, workspace }: Book, layer: Layer, after: number): Promise<Candidate[]> {
  return tx<Candidate[]>`
    select e.seq, e.envelope::json ->> 'recorded_at' as recorded_at,
      coalesce((select trace_key from actions where key = e.action_key limit 1), e.trace_key, e.action_key) as trace_key
    from (
      select seq from ${tx(layer === "detail" ? "details" : "evidence")}
      where workspace_id = ${workspace.id} and seq > ${after} order by seq limit ${STEP}
    ) kept, lateral (select * from events where workspace_id = ${workspace.id} and seq = kept.seq limit 1) e
    order by e.seq`;
}

/** Events between two neighbouring candidates have no such layer, so one range can span a whole run. */
function runsOf(candidates: readonly Candidate[], goes: (candidate: Candidate) => boolean): Range[] {
  const runs: Range[] = [];
  let run: Range | undefined;
  for (const candidate of candidates) {
    if (!goes(candidate)) run = undefined;
    else if (run) run[1] = candidate.seq;
    else {
      run = [candidate.seq, candidate.seq];
      runs.push(run);
    }
  }
  return runs;
}

/** Deletes what is due among the next events that have this layer. `last` is absent once the rest are too young. */
async function expireStep(book: Book, caller: Caller, layer: Layer, after: number, inUse: Set<Key>) {
  const days = (await retentionOf(caller, book.tx))[`${layer}_days`];
  if (days === null) return { removed: 0, held: 0 };
  // The job goes by whole UTC days, so that it adds a few events to the log each day, and not some with every run.
  const now = caller.id === "system" ? timeAt(book.now.slice(0, 10)) : book.now;
  const before = addMs(now, -days * DAY_MS);
  const [candidates, holds] = await Promise.all([
    nextCandidates(book, layer, after),
    heldTraces(book.workspace, book.tx),
  ]);
  const isDue = ({ recordedAt }: Candidate): boolean => recordedAt < before;
  const goes = (one: Candidate): boolean => isDue(one) && !isIn(holds, one.traceKey) && !isIn(inUse, one.traceKey);
  const due = candidates.filter(isDue).length;
  const seqs = candidates.filter(goes).map(({ seq }) => seq);
  if (seqs.length > 0) {
    await forget(book.tx, book.workspace, layer, seqs);
    const data = { layer, days, events: seqs.length, removed: { [layer]: runsOf(candidates, goes) } };
    book.append(staffEvent(caller, "retention.applied", { data }));
  }
  return { removed: seqs.length, held: due - seqs.length, last: due > 0 ? candidates.at(-1)?.seq : undefined };
}

/** Deletes the evidence and detail that have outlived their periods. Envelopes stay. */
export async function applyRetention(
  caller: Caller,
  stopping?: AbortSignal,
  onProgress?: (expired: Expired) => void,
): Promise<Expired> {
  authorize(caller, "privacy:manage");
  refuseUnlessOperator(caller);
  const inUse = await tracesInUse(caller.workspace);
  const expired: Expired = { evidence: 0, detail: 0, held: 0 };
  for (const layer of ["evidence", "detail"] as const) {
    for (let after: number | undefined = -1; after !== undefined && !stopping?.aborted; ) {
      const from: number = after;
      const { removed, held, last } = await change(caller, (book) => expireStep(book, caller, layer, from, inUse));
      expired[layer] += removed;
      expired.held += held;
      after = last;
      onProgress?.(expired);
    }
  }
  return expired;
}
