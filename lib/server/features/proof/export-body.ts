import { sql } from "@/db/client";
import type { Envelope } from "@/lib/domain/envelope";
import { eventLine, line, type Withheld } from "@/lib/log/export-format";
import { leafHash } from "@/lib/log/merkle";
import type { Span } from "@/lib/log/proofs";
import { type Removal, removalFinder } from "@/lib/log/removals";
import type { Workspace } from "@/lib/server/platform/caller";
import { removalsIn } from "./staff-events";
import { subtreeHashes } from "./tree";

interface Row {
  seq: number;
  envelope: string;
  body: string | null;
  rules: string | null;
}

/** Writes the lines between an export's header and its checkpoint, in the log's order. */
export class BodyWriter {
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
