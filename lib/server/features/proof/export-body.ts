import { eq } from "drizzle-orm";
import { catalogues } from "@/db/schema/settings";
import { storeOf } from "@/db/store";
import { eventLine, line, type Withheld } from "@/lib/log/export-format";
import { leafHash } from "@/lib/log/merkle";
import type { Span } from "@/lib/log/proofs";
import { type Removal, removalFinder } from "@/lib/log/removals";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { type StoredEvent, storedPages } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { removalsIn } from "./staff-events";
import { subtreeHashes } from "./tree";

/** Writes the lines between an export's header and its checkpoint, in the log's order. */
export class BodyWriter {
  /** The first event that is neither written nor omitted yet. */
  next = 0;

  constructor(
    private readonly workspace: Workspace,
    public removals: Removal[],
  ) {}

  async *events(seqs: number[]): AsyncGenerator<string> {
    for await (const rows of storedPages(storeOf(this.workspace), seqs)) {
      const before = rows.map(({ seq }, place): Span => [(rows[place - 1]?.seq ?? this.next - 1) + 1, seq]);
      const omitted = await this.omit(before);
      const reasons = await this.reasonsFor(rows);
      let text = "";
      for (const [place, { seq, eventType, envelope, body }] of rows.entries()) {
        text += `${omitted[place]}${eventLine(leafHash(envelope), reasons[place], envelope, body)}\n`;
        this.next = seq + 1;
        if (eventType !== "tools.applied") continue;
        // A catalogue is not among the bytes that bound a page.
        yield text + (await this.rulesAppliedBy(envelope));
        text = "";
      }
      yield text;
    }
  }

  private async rulesAppliedBy(envelope: string): Promise<string> {
    const { version } = parseEnvelope<"tools.applied">(envelope).data;
    const [rules] = await storeOf(this.workspace).select().from(catalogues).where(eq(catalogues.version, version));
    return rules ? line({ type: "rules", version, text: rules.body }) : "";
  }

  async omit(spans: Span[]): Promise<string[]> {
    const hashes = await subtreeHashes(this.workspace, spans);
    return spans.map(([first, end], place) => {
      const proof = (hashes[place] ?? []).map((hash) => hash.toString("base64"));
      return first < end ? line({ type: "omitted", first, last: end - 1, hashes: proof }) : "";
    });
  }

  /** An erasure may have run since the export began, so detail that no known removal covers makes it look again. */
  private async reasonsFor(rows: StoredEvent[], isFresh = false): Promise<(Withheld | undefined)[]> {
    const removalOf = removalFinder(this.removals, "detail", rows[0]?.seq ?? 0, rows.at(-1)?.seq ?? 0);
    let unexplained = false;
    const reasons = rows.map(({ seq, envelope: text, body }) => {
      const envelope = parseEnvelope(text);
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
