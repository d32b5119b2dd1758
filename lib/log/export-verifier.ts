import { createHash } from "node:crypto";
import type { Envelope } from "@/lib/domain/envelope";
import { canonicalJson } from "./canonical";
import { type Checkpoint, openCheckpoint } from "./checkpoint";
import {
  type EventLine,
  EXPORT_FORMAT,
  type ExportLine,
  type HeaderLine,
  type OmittedLine,
  type RulesLine,
  signedSummary,
} from "./export-format";
import { Frontier, leafHash } from "./merkle";
import { type NoteKey, openNote, parseNoteKey } from "./note";
import { subtreesOf } from "./proofs";
import { firstOutside, pushRange, type Range } from "./ranges";
import { removalOf } from "./removals";
import { sha256 } from "./sha256";
import { type Failure, fail, failureOf } from "./verdict";

export interface ExportVerdict {
  ok: boolean;
  failure?: Failure;
  /** How many events the file shows, and for how many of those it withholds the detail. */
  events: number;
  withheld: number;
  workspace?: string;
  scope?: HeaderLine["scope"];
  checkpoint?: { origin: string; size: number; root: string };
  signed_by?: string;
}

/** Takes an export a line at a time, rebuilding the log's root as it goes. */
export class ExportReader {
  header?: HeaderLine;
  checkpoint?: Checkpoint;
  signer?: NoteKey;
  events = 0;
  withheld = 0;
  private lineNumber = 0;
  private readonly tree = new Frontier();
  private readonly whole = createHash("sha256");
  /** Withheld detail, by the later event that is said to cover it. */
  private readonly owed = new Map<number, Range[]>();
  private awaitsRules?: Envelope;

  private readonly keys: readonly NoteKey[];

  constructor(publicKeys: readonly string[]) {
    this.keys = publicKeys.flatMap((key) => parseNoteKey(key) ?? []);
  }

  read(raw: string): void {
    this.lineNumber++;
    const text = raw.trim();
    if (text === "") return;
    try {
      this.dispatch(JSON.parse(text) as ExportLine, text);
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError)) throw error;
      this.misplaced("is not a well-formed line of an export");
    }
    if (!this.signer) this.whole.update(text).update("\n");
  }

  private misplaced(what: string): never {
    if (!this.header) fail("file_changed", null, `This is not a Deedbook export: it has no ${EXPORT_FORMAT} header.`);
    fail("file_changed", this.checkpoint ? null : this.tree.size, `Line ${this.lineNumber} ${what}.`);
  }

  private dispatch(line: ExportLine, text: string): void {
    if (this.signer) this.misplaced("comes after the signature");
    else if (!this.header && line.type === "export" && line.format === EXPORT_FORMAT) this.header = line;
    else if (!this.header) this.misplaced("is not a header");
    else if (this.awaitsRules) this.readRules(this.awaitsRules, line as RulesLine);
    else if (this.checkpoint && line.type === "signature") this.readSignature(this.checkpoint, line.note);
    else if (this.checkpoint) this.misplaced("comes after the checkpoint");
    else if (line.type === "event") this.readEvent(line, text);
    else if (line.type === "omitted") this.readOmitted(line);
    else if (line.type === "checkpoint") this.readCheckpoint(line.note);
    else this.misplaced("does not belong here");
  }

  private readEvent(line: EventLine, text: string): void {
    const { envelope } = line;
    const seq = this.tree.size;
    const canonical = canonicalJson(envelope);
    const leaf = leafHash(canonical);
    if (leaf.toString("base64") !== line.leaf_hash) fail("event_changed", seq, `Event ${seq} was changed.`);
    if (envelope.seq !== seq) fail("event_missing", seq, `Event ${seq} is missing: ${envelope.seq} is in its place.`);
    this.tree.append(leaf);
    this.events++;
    if (line.detail === undefined) this.noteWithheld(line);
    else if (sha256(this.detailText(text, canonical)) !== envelope.detail_digest) {
      fail("detail_changed", seq, `The detail of event ${seq} was changed.`);
    }
    const owed = this.owed.get(seq);
    const uncovered = owed && firstOutside(removalOf(envelope)?.detail ?? [], owed);
    if (uncovered !== undefined) this.failUncovered(uncovered);
    this.owed.delete(seq);
    if (envelope.event_type === "tools.applied") this.awaitsRules = envelope;
  }

  /** The digest is of the detail's bytes, which run from after the envelope to the line's last brace. */
  private detailText(text: string, envelope: string): string {
    const start = text.indexOf('"envelope":') + '"envelope":'.length;
    if (text.slice(start, start + envelope.length) !== envelope)
      this.misplaced("was reformatted; use the file as exported");
    return text.slice(start + envelope.length + ',"detail":'.length, -1);
  }

  private noteWithheld({ envelope, withheld }: EventLine): void {
    if (envelope.withheld || envelope.detail_digest) this.withheld++;
    if (!envelope.detail_digest) return;
    if (!withheld?.detail || !("event" in withheld.detail)) this.failUncovered(envelope.seq);
    const ranges = this.owed.get(withheld.detail.event) ?? [];
    pushRange(ranges, envelope.seq);
    this.owed.set(withheld.detail.event, ranges);
  }

  private failUncovered(seq: number): never {
    fail("detail_missing", seq, `The detail of event ${seq} is missing, and no erasure or retention covers it.`);
  }

  private readRules(envelope: Envelope, line: RulesLine): void {
    const { seq } = envelope;
    const data = envelope.event_type === "tools.applied" ? envelope.data : undefined;
    if (line.type !== "rules" || sha256(line.text) !== data?.digest) {
      fail("rules_changed", seq, `The rules that event ${seq} applied were changed or removed.`);
    }
    this.awaitsRules = undefined;
  }

  private readOmitted({ first, last, hashes }: OmittedLine): void {
    const seq = this.tree.size;
    const scope = this.header?.scope;
    if (first !== seq || (scope?.kind === "everything" && seq < scope.size))
      fail("event_missing", seq, `Event ${seq} is missing.`);
    const subtrees = Number.isSafeInteger(last) ? subtreesOf([first, last + 1]) : [];
    if (subtrees.length !== hashes.length) this.misplaced("has the wrong number of hashes");
    for (const [place, { level }] of subtrees.entries()) {
      this.tree.appendSubtree(level, Buffer.from(hashes[place] as string, "base64"));
    }
  }

  private readCheckpoint(note: string): void {
    const { size } = this.tree;
    const checkpoint = openCheckpoint(note, this.keys);
    if (!checkpoint) fail("bad_signature", null, "The checkpoint is not signed by this public key.");
    if (size < checkpoint.size) fail("event_missing", size, `Event ${size} is missing, up to ${checkpoint.size - 1}.`);
    if (size > checkpoint.size)
      fail("event_added", checkpoint.size, `Event ${checkpoint.size} is not in the signed log.`);
    if (!this.tree.root().equals(checkpoint.root)) {
      fail("log_rewritten", null, "The events and proofs do not add up to the signed root: one of them was replaced.");
    }
    for (const [range] of this.owed.values()) if (range) this.failUncovered(range[0]);
    this.checkpoint = checkpoint;
  }

  private readSignature({ origin }: Checkpoint, note: string): void {
    const opened = openNote(note, this.keys);
    if (!opened) fail("bad_signature", null, "The file is not signed by this public key.");
    if (opened.text !== signedSummary(origin, this.whole.digest("base64"))) {
      fail("file_changed", null, "The file was changed after it was signed: a line was edited, added or left out.");
    }
    this.signer = opened.key;
  }

  end(): void {
    if (!this.header) this.misplaced("is not a header");
    if (this.signer) return;
    const seq = this.checkpoint ? null : this.tree.size;
    fail("log_cut", seq, `The file is cut short: it ends at line ${this.lineNumber}, before its signature.`);
  }
}

/** Checks an export with nothing but the public keys that may have signed it. */
export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  publicKeys: readonly string[],
  onProgress?: (events: number) => void,
): Promise<ExportVerdict> {
  const reader = new ExportReader(publicKeys);
  const failure = await failureOf(async () => {
    for await (const line of lines) {
      reader.read(line);
      if (reader.events % 10_000 === 0) onProgress?.(reader.events);
    }
    reader.end();
  });
  const { events, withheld, header, checkpoint, signer } = reader;
  if (failure || !header || !checkpoint) return { ok: false, failure, events, withheld };
  return {
    ok: true,
    events,
    withheld,
    workspace: header.workspace,
    scope: header.scope,
    checkpoint: { origin: checkpoint.origin, size: checkpoint.size, root: checkpoint.root.toString("base64") },
    signed_by: signer?.text,
  };
}
