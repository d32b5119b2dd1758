import { and, eq, gte, lt, or, type SQL, sql } from "drizzle-orm";
import { details, events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { type Detail, fieldsOf, type Key } from "@/lib/domain/envelope";
import { searchForm, visitTerms } from "@/lib/domain/search-terms";
import { envelopeField, parseEnvelope } from "@/lib/server/core/log/fields";
import { storedPages } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { sizeOf } from "../proof/tree";
import { allMentions } from "../search/find";

// An erasure reads the whole log, and not only the search index: it is rare, and must miss nothing.

const WINDOW = 50_000;

export type Progress = (done: number, total: number) => void;

/** An event in which an id or an address occurs. */
export interface Sighting {
  seq: number;
  /** `customer` and `conversation`: it is the event's own. Otherwise it is in the text, and this says whose. */
  how: "customer" | "conversation" | "by_staff" | "by_agent" | "mentioned";
  /** It cannot be there by chance. */
  isSure: boolean;
  /** The event's own customer, if their id differs from the one sought only in the case of its letters. */
  namesake?: Key;
}

export const isAddress = (who: string): boolean => /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(who);

/** `42` or `alice` would be met by chance in other people's text. */
const isDistinctive = (who: string): boolean =>
  /\d{7}/.test(who) || (who.length >= 5 && /\p{L}/u.test(who) && /[\d_@:-]/.test(who));

/** Matches the id as a whole word of JSON text, in any case, and an address not as part of a longer one. */
export function wordPattern(who: string): RegExp {
  const word = who.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (isAddress(who)) return new RegExp(`(?<=^|[^\\w.+-]|\\\\[nrt])${word}(?![\\w-]|\\.\\w)`, "gi");
  return new RegExp(`(?<=^|[^\\w-]|\\\\[nrt])${word}(?![\\w-])`, "gi");
}

/** The events, in all of the log, whose envelope or detail meets its condition. */
async function seqsWhere(
  workspace: Workspace,
  ofEnvelope: SQL | undefined,
  ofDetail: SQL | undefined,
  onProgress?: Progress,
): Promise<number[]> {
  const store = storeOf(workspace);
  const size = await sizeOf(workspace);
  const seqs: number[] = [];
  for (let start = 0; start < size; start += WINDOW) {
    const among = (table: typeof events | typeof details, condition?: SQL) =>
      condition
        ? store
            .select({ seq: table.seq })
            .from(table)
            .where(and(gte(table.seq, start), lt(table.seq, start + WINDOW), condition))
        : [];
    for (const { seq } of (await Promise.all([among(events, ofEnvelope), among(details, ofDetail)])).flat())
      seqs.push(seq);
    onProgress?.(Math.min(start + WINDOW, size), size);
  }
  return seqs;
}

const holds = (text: string): SQL => sql`strpos(${details.body}, ${text}) > 0`;

function isFoundBySearch(reference: string | undefined, detail: Detail, who: string): boolean {
  const wanted = searchForm(who);
  let isFound = false;
  visitTerms({ external_reference: reference }, detail, (term) => {
    isFound ||= searchForm(term) === wanted;
  });
  return isFound;
}

const speakerOf = (source: string, role: string | undefined): Sighting["how"] =>
  source === "person" ? "by_staff" : role === "agent" || role === "operator" ? "by_agent" : "mentioned";

/** Every event that names `who` as its customer or conversation, holds it as a word, or would be found by a search for it. */
export async function sightingsOf(workspace: Workspace, who: string, onProgress?: Progress): Promise<Sighting[]> {
  const keys = keysOf(workspace);
  const [key, digest] = [keys.id(who), keys.search(who)];
  const literal = JSON.stringify(who).slice(1, -1);
  const word = wordPattern(literal);
  const distinctive = isDistinctive(who);
  const candidates = await seqsWhere(
    workspace,
    or(eq(events.conversationKey, key), eq(envelopeField("customer_key"), key)),
    or(holds(`"${digest}"`), distinctive ? sql`strpos(lower(${details.body}), lower(${literal})) > 0` : undefined),
    onProgress,
  );
  for (const { seq } of await allMentions(workspace, [who])) candidates.push(seq);

  const sightings: Sighting[] = [];
  for await (const rows of storedPages(storeOf(workspace), candidates)) {
    for (const { seq, envelope, body, source, conversationKey } of rows) {
      const { customer_key, role, external_reference } = fieldsOf(parseEnvelope(envelope));
      if (customer_key === key) {
        sightings.push({ seq, how: "customer", isSure: true });
        continue;
      }
      const detail: Detail = JSON.parse(body ?? "{}");
      const isMasked = detail.masked_keys?.includes(digest) ?? false;
      const isSure =
        (isMasked && (distinctive || source === "person")) || (distinctive && (body ?? "").search(word) >= 0);
      const namesake = detail.customer_id?.toLowerCase() === who.toLowerCase() ? customer_key : undefined;
      const how = conversationKey === key ? "conversation" : speakerOf(source, role);
      if (how === "conversation" || isSure || isMasked || isFoundBySearch(external_reference, detail, who))
        sightings.push({ seq, how, isSure, namesake });
    }
  }
  return sightings;
}

/** The digests of the e-mail addresses in these events, but for those that only an agent or staff gave. */
export async function addressesIn(workspace: Workspace, seqs: readonly number[]): Promise<Key[]> {
  const digests = new Set<Key>();
  for await (const rows of storedPages(storeOf(workspace), seqs)) {
    for (const { envelope, body, source } of rows) {
      const { masked, role } = fieldsOf(parseEnvelope(envelope));
      if (body === null || !masked?.includes("email") || speakerOf(source, role) !== "mentioned") continue;
      const detail: Detail = JSON.parse(body);
      for (const digest of detail.masked_keys ?? []) digests.add(digest);
    }
  }
  return [...digests];
}

/** For each digest of a masked value, the events that hold it. */
export async function sightingsOfMasked(workspace: Workspace, digests: readonly Key[]): Promise<Map<Key, Sighting[]>> {
  const found = new Map(digests.map((digest): [Key, Sighting[]] => [digest, []]));
  if (digests.length === 0) return found;
  const hasOne = sql`case when ${holds('"masked_keys"')}
    then (${details.body}::json -> 'masked_keys')::jsonb ?| ${sql.param(digests)}::text[] end`;
  for await (const rows of storedPages(storeOf(workspace), await seqsWhere(workspace, undefined, hasOne))) {
    for (const { seq, envelope, body, source } of rows) {
      const how = speakerOf(source, fieldsOf(parseEnvelope(envelope)).role);
      const detail: Detail = JSON.parse(body ?? "{}");
      for (const digest of detail.masked_keys ?? []) found.get(digest)?.push({ seq, how, isSure: true });
    }
  }
  return found;
}
