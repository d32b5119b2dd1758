import type { Json } from "@/sdk/src/contract";
import type { AnyFields, Detail } from "./envelope";

const DETAIL_IDS = [
  "conversation_id",
  "trace_id",
  "action_id",
  "run_id",
  "job_id",
  "attempt_id",
  "span_id",
  "approval_id",
  "external_request_id",
  "idempotency_key",
  "customer_id",
  "tenant_id",
] as const;

/** The field in which a search found its text. `contact` is a masked value, such as an e-mail address. */
export type Matched =
  | (typeof DETAIL_IDS)[number]
  | "event_id"
  | "external_reference"
  | "target"
  | "lookup"
  | "input"
  | "output"
  | "contact"
  | "text";

/** Case, spaces and a leading `#` do not matter to a search. */
export const searchForm = (text: string): string => text.toLowerCase().replace(/\s+/g, "").replace(/^#+/, "");

const LONGEST_WORD = 64;
const MOST_PAYLOAD_IDS = 24;

// Scripts written without spaces are searched character by character.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = /[\p{L}\p{N}]+/gu;
const JOINED_WORDS = /[\p{L}\p{N}]+(?:[-_./:][\p{L}\p{N}]+)*/gu;
const NAMES_AN_ID = /(?:^|_)(?:ids?|orders?|number|ref|reference|charge|invoice|ticket)$|[a-z](?:Ids?|ID|Number)$/;

function folded(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(UNSPACED, " $& ");
}

const isWorthIndexing = (word: string): boolean => word.length <= LONGEST_WORD && !/^[a-z\d]$/.test(word);

/** The words of a text, without case or accents. */
export const wordsOf = (text: string): string[] => [...new Set(folded(text).match(WORD))].filter(isWorthIndexing);

/** Its words, and also ids such as `A-1187` in one piece. */
function termsOfText(text: string): string[] {
  const terms = new Set<string>();
  for (const piece of folded(text).match(JOINED_WORDS) ?? []) {
    terms.add(piece);
    if (/[-_./:]/.test(piece)) for (const word of piece.split(/[-_./:]/)) terms.add(word);
  }
  return [...terms].filter(isWorthIndexing);
}

/** People say "10492" for `order_10492`. */
export const numberIn = (id: string): string | undefined => /^\D+?[-_:/ ]?(\d{3,})$/.exec(id)?.[1];

/** Values under names such as `order_id`, so that a call can be found before its tool is in the catalogue. */
function idsIn(value: Json | undefined, depth: number, name = "", ids: string[] = []): string[] {
  if (value === null || value === undefined || ids.length >= MOST_PAYLOAD_IDS) return ids;
  if (Array.isArray(value)) {
    for (const item of value) idsIn(item, depth, name, ids);
  } else if (typeof value === "object") {
    if (depth > 0) for (const key in value) idsIn(value[key], depth - 1, key, ids);
  } else if (typeof value !== "boolean" && NAMES_AN_ID.test(name) && String(value).length <= LONGEST_WORD) {
    ids.push(String(value));
  }
  return ids;
}

/** What ties together the records of one call in one run, when they carry no action id. */
export const callInRun = (runId: string, inputHash: string): string => `${runId}/${inputHash}`;

/** Calls `visit` with every readable text that the event can be found by, the most telling first. */
export function visitTerms(
  envelope: Pick<AnyFields, "external_reference">,
  detail: Detail,
  visit: (term: string, field: Matched) => void,
): void {
  const visitId = (id: string | undefined, field: Matched): void => {
    if (id !== undefined && id.length > 1) visit(id, field);
  };
  const visitIdAndNumber = (id: string | undefined, field: Matched): void => {
    visitId(id, field);
    visitId(id && numberIn(id), field);
  };
  for (const field of DETAIL_IDS) visitId(detail[field], field);
  if (detail.run_id && detail.input_hash) visit(callInRun(detail.run_id, detail.input_hash), "run_id");
  visitId(envelope.external_reference, "external_reference");
  visitIdAndNumber(detail.target, "target");
  for (const value of detail.lookup ?? []) visitIdAndNumber(value, "lookup");
  for (const id of idsIn(detail.input, 3)) visitIdAndNumber(id, "input");
  for (const id of idsIn(detail.output, 1)) visitId(id, "output");
  const text = proseOf(detail);
  if (text) for (const term of termsOfText(text)) visit(term, "text");
}

/** What a person or an agent said in the event. */
export const proseOf = (detail: Detail): string | undefined => detail.text ?? detail.request;

const EXCERPT = /^.{0,160}/su;

/** A short stretch of the text, around the first of the words that it holds. */
export function excerptOf(text: string, words: readonly string[]): string {
  const line = text.replace(/\s+/g, " ");
  const lower = line.toLowerCase();
  const found = words.map((word) => lower.indexOf(word)).find((place) => place >= 0) ?? 0;
  const start = found > 50 ? line.indexOf(" ", found - 50) + 1 : 0;
  const from = Math.min(start, found);
  const shown = EXCERPT.exec(line.slice(from))?.[0] ?? "";
  return `${from > 0 ? "…" : ""}${shown}${from + shown.length < line.length ? "…" : ""}`;
}
