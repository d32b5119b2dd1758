import { createHash } from "node:crypto";
import { sql } from "@/db/client";
import type { Envelope } from "@/lib/domain/envelope";
import {
  EXPORT_FORMAT,
  type ExportLine,
  eventLine,
  signedSummary,
  WITHHELD_REASONS,
  type Withheld,
} from "@/lib/log/export-format";
import { leafHash } from "@/lib/log/merkle";
import { signNote } from "@/lib/log/note";
import type { Span } from "@/lib/log/proofs";
import { countOf, pagesOf, type Range } from "@/lib/log/ranges";
import { type Removal, removalFinder } from "@/lib/log/removals";
import { failureOf } from "@/lib/log/verdict";
import type { JsonObject } from "@/sdk/src/contract";
import { authorize, type Caller, type Workspace } from "../access/caller";
import { Refusal } from "../errors";
import { signers } from "../keyring";
import { checkedReason } from "../privacy/reason";
import { change, staffEvent } from "../write/change";
import { checkpointNow, originOf, signedSoFar } from "./checkpoints";
import { type ExportScope, select, withRemovals, withRules } from "./export-scope";
import { removalsIn } from "./staff-events";
import { subtreeHashes } from "./tree";

const PAGE = 250;
/** An export's event lists what it held in at most this many ranges, and beyond that only their span. */
const MOST_RANGES = 1000;

interface Row {
  seq: number;
  envelope: string;
  body: string | null;
  rules: string | null;
}

const line = (value: ExportLine): string => `${JSON.stringify(value)}\n`;

/** Writes the lines between an export's header and its checkpoint, in the log's order. */
class BodyWriter {
  /** The first event that is neither written nor omitted yet. */
  next = 0;

  constructor(
    private readonly workspace: Workspace,
    public removals: Removal[],
  ) {}

  async events(seqs: number[]): Promise<string> {
    const { id } = this.workspace;
    const rows = await sql()<Row[]>`
      select e.seq, e.envelope, (select body from details where workspace_id = ${id} and seq = e.seq) as body,
        case when e.event_type = 'tools.applied' then (
          select body from catalogues where workspace_id = ${id} and version = (e.envelope::json #>> '{data,version}')::integer
        ) end as rules
      from unnest(${seqs}::bigint[]) as wanted (seq),
      lateral (select * from events where workspace_id = ${id} and seq = wanted.seq limit 1) e order by e.seq`;
    const before = rows.map(
      ({ seq }, place): Span => [place === 0 ? this.next : (rows[place - 1] as Row).seq + 1, seq],
    );
    const omitted = await this.omit(before);
    const reasons = await this.reasonsFor(rows);
    this.next = (rows.at(-1)?.seq ?? this.next - 1) + 1;
    const written = rows.map(({ envelope, body, rules }, place) => {
      const event = `${omitted[place]}${eventLine(leafHash(envelope), reasons[place], envelope, body)}\n`;
      return rules === null
        ? event
        : event + line({ type: "rules", version: JSON.parse(envelope).data.version, text: rules });
    });
    return written.join("");
  }

  async omit(spans: Span[]): Promise<string[]> {
    const hashes = await subtreeHashes(this.workspace, spans);
    return spans.map(([first, end], place) => {
      const proof = (hashes[place] ?? []).map((hash) => hash.toString("base64"));
      return first < end ? line({ type: "omitted", first, last: end - 1, hashes: proof }) : "";
    });
  }

  /** An erasure may have run since the export began, so detail that no known removal covers makes it look again. */
  private async reasonsFor(rows: Row[], isFresh = false): Promise<(Withheld | undefined)[]> {
    const removalOf = removalFinder(this.removals, "detail", rows[0]?.seq ?? 0, rows.at(-1)?.seq ?? 0);
    let unexplained = false;
    const reasons = rows.map(({ seq, envelope: text, body }) => {
      if (body !== null && !text.includes('"evidence_digest"')) return undefined;
      const envelope = JSON.parse(text) as Envelope;
      const withheld: Withheld = {};
      const removal = body === null && envelope.detail_digest ? removalOf(seq) : undefined;
      if (removal) withheld.detail = { why: removal.cause, event: removal.seq };
      else if (envelope.withheld) withheld.detail = { why: "never_stored" };
      else if (body === null && envelope.detail_digest) unexplained = true;
      if (envelope.evidence_digest) withheld.evidence = { why: "restricted" };
      return withheld.detail || withheld.evidence ? withheld : undefined;
    });
    if (!unexplained || isFresh) return reasons;
    this.removals = await removalsIn(this.workspace);
    return this.reasonsFor(rows, true);
  }
}

export interface ExportOptions {
  scope?: ExportScope;
  /** People must give one. */
  reason?: string;
  onProgress?: (done: number, total: number) => void;
}

/** It holds no transaction open: the checkpoint is signed last, so it covers whatever was erased meanwhile. */
async function* unsignedChunks(
  workspace: Workspace,
  ranges: Range[],
  size: number,
  onProgress: ExportOptions["onProgress"],
): AsyncGenerator<string> {
  const writer = new BodyWriter(workspace, await removalsIn(workspace));
  const total = countOf(ranges);
  const first = withRemovals(
    await withRules(workspace, ranges),
    writer.removals.filter(({ seq }) => seq < size),
  );
  let done = 0;
  for (const seqs of pagesOf(first, PAGE)) {
    yield await writer.events(seqs);
    done += seqs.length;
    onProgress?.(Math.min(done, total), total);
  }
  const checkpoint = await checkpointNow(workspace);
  const all = withRemovals(first, writer.removals);
  const late = all.flatMap(([from, last]): Range[] =>
    last < writer.next ? [] : [[Math.max(from, writer.next), last]],
  );
  for (const seqs of pagesOf(late, PAGE)) yield await writer.events(seqs);
  yield* await writer.omit([[writer.next, checkpoint.size]]);
  yield line({ type: "checkpoint", note: checkpoint.note });
}

async function* signed(workspace: Workspace, header: string, body: AsyncIterable<string>): AsyncGenerator<string> {
  const whole = createHash("sha256").update(header);
  yield header;
  for await (const chunk of body) {
    whole.update(chunk);
    yield chunk;
  }
  yield line({
    type: "signature",
    note: signNote(signedSummary(originOf(workspace), whole.digest("base64")), signers()),
  });
}

/** Logs the export, and only then gives its text, in chunks of whole lines. */
export async function exportLog(
  caller: Caller,
  options: ExportOptions = {},
): Promise<AsyncIterable<string> & { events: number }> {
  authorize(caller, "log:export");
  const { workspace } = caller;
  const reason = caller.kind === "operator" && !options.reason ? undefined : checkedReason(options.reason);
  const failure = await failureOf(() => checkpointNow(workspace));
  if (failure)
    throw new Refusal(409, "log_unverified", `The log cannot be signed, so it cannot be exported. ${failure.message}`);

  const { size } = await signedSoFar(workspace);
  const { scope, ranges } = await select(workspace, options.scope ?? {}, size);
  const events = countOf(ranges);
  const held = ranges.length > MOST_RANGES ? [[ranges[0]?.[0] ?? 0, ranges.at(-1)?.[1] ?? 0]] : ranges;
  const { kind, ...bounds } = scope;
  const data = { scope: kind, ...(bounds as JsonObject), events, held };
  const logged = await change(caller, (book) =>
    book.append(staffEvent(caller, "log.exported", { facts: { data }, detail: { reason } })),
  );

  const header = line({
    type: "export",
    format: EXPORT_FORMAT,
    workspace: workspace.name,
    origin: originOf(workspace),
    exported_at: logged.recorded_at,
    scope,
    withheld: WITHHELD_REASONS,
  });
  return Object.assign(signed(workspace, header, unsignedChunks(workspace, ranges, size, options.onProgress)), {
    events,
  });
}
