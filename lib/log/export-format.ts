import type { Detail, Envelope } from "@/lib/domain/envelope";
import type { Removal } from "./removals";

// The lines of an export, in order: a header; events, rules and omissions; a checkpoint; a signature.

export const EXPORT_FORMAT = "deedbook-export/1";

export interface HeaderLine {
  type: "export";
  format: string;
  workspace: string;
  origin: string;
  /** Who the ids in `by` were when it was exported. The signature covers this, and the log does not. */
  staff?: { id: string; email: string; name: string | null }[];
  exported_at: string;
  /** `everything` is the first `size` events: all that the log held when the export began. */
  scope:
    | { kind: "everything"; size: number }
    | { kind: "period"; from?: string; to?: string }
    | { kind: "trace"; trace: string };
  /** What each word under an event's `withheld` means. */
  withheld: Record<string, string>;
}

export interface Withheld {
  detail?: { why: Removal["cause"]; event: number } | { why: "never_stored" };
  evidence?: { why: "restricted" };
}

export interface EventLine {
  type: "event";
  leaf_hash: string;
  withheld?: Withheld;
  envelope: Envelope;
  detail?: Detail;
}

/** Follows the `tools.applied` event that holds its digest. */
export interface RulesLine {
  type: "rules";
  version: number;
  text: string;
}

/** Events outside the scope, as the hashes of the fewest perfect subtrees that cover them. */
export interface OmittedLine {
  type: "omitted";
  first: number;
  last: number;
  hashes: string[];
}

interface NoteLine {
  type: "checkpoint" | "signature";
  note: string;
}

export type ExportLine = HeaderLine | EventLine | RulesLine | OmittedLine | NoteLine;

export const WITHHELD_REASONS = {
  erased: "The detail was erased on request. `event` is the data.erased event in this file that covers it.",
  retention:
    "The detail passed its retention period. `event` is the retention.applied event in this file that covers it.",
  never_stored: "The event was reported after its conversation was erased, so its detail was never stored.",
  restricted: "Evidence (full payloads, and the originals of masked values) is in no export. It needs its own grant.",
  omitted: "Events outside the scope appear only as hashes, which tie the others to the checkpoint.",
  masked: "Personal data in detail is masked, and `envelope.masked` names the kinds that were met.",
};

export const line = (value: ExportLine): string => `${JSON.stringify(value)}\n`;

/** Envelope and detail go in as the very bytes that were hashed. */
export function eventLine(
  leaf: Buffer,
  withheld: Withheld | undefined,
  envelope: string,
  detail: string | null,
): string {
  const why = withheld ? `"withheld":${JSON.stringify(withheld)},` : "";
  const readable = detail === null ? "" : `,"detail":${detail}`;
  return `{"type":"event","leaf_hash":"${leaf.toString("base64")}",${why}"envelope":${envelope}${readable}}`;
}

/** What the last line signs. Its second line is no number, so it can never pass for a checkpoint. */
export const signedSummary = (origin: string, sha256: string): string => `${origin}\n${EXPORT_FORMAT}\n${sha256}\n`;
