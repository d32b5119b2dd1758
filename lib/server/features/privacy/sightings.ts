import { sql } from "@/db/client";
import type { Envelope, Key } from "@/lib/domain/envelope";
import { type AnyFields, fieldsOf } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";

// An erasure reads the whole log, not the search index: it is rare, and must miss nothing.

const WINDOW = 50_000;

/** An event in which an id or an address occurs, with what contains that event. */
export interface Sighting {
  seq: number;
  actionKey: Key | null;
  traceKey: Key | null;
  conversationKey: Key | null;
  /** The customer whose conversation, trace or action this is, if one is known. */
  ownerKey: Key | null;
  /** `named`: it is the event's own customer or conversation. Otherwise it is in the text, and this says whose. */
  how: "named" | "by_staff" | "by_agent" | "mentioned";
}

export const isAddress = (who: string): boolean => /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(who);

/** `42` or `alice` would be met by chance in other people's text, so they are found only where they are the id. */
const isDistinctive = (who: string): boolean => who.length >= 5 && /\p{L}/u.test(who) && /[\d_@:-]/.test(who);

/** Matches the id as a whole word of JSON text. An address matches in any case, but not as part of a longer one. */
export function wordPattern(who: string): RegExp {
  const word = who.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (isAddress(who)) return new RegExp(`(?<=^|[^\\w.+-]|\\\\[nrt])${word}(?![\\w-]|\\.\\w)`, "gi");
  return new RegExp(`(?<=^|[^\\w-]|\\\\[nrt])${word}(?![\\w-])`, "g");
}

function howOf({ source, role, customer_key, conversation_key }: AnyFields, key: Key): Sighting["how"] {
  if (customer_key === key || conversation_key === key) return "named";
  if (source === "person") return "by_staff";
  return role === "agent" || role === "operator" ? "by_agent" : "mentioned";
}

export async function sightingsOf(
  workspace: Workspace,
  who: string,
  onProgress?: (done: number, total: number) => void,
): Promise<Sighting[]> {
  const { id } = workspace;
  const pool = sql();
  const key = keysOf(workspace).id(who);
  const digest = `"${keysOf(workspace).search(who)}"`;
  const literal = JSON.stringify(who).slice(1, -1);
  const word = wordPattern(literal);
  const inText = isAddress(who)
    ? pool`strpos(body, '@') > 0 and strpos(lower(body), lower(${literal})) > 0`
    : pool`${isDistinctive(who)} and strpos(body, ${literal}) > 0`;
  const [{ size }] = await pool<[{ size: number }]>`select size from log_heads where workspace_id = ${id}`;

  const sightings: Sighting[] = [];
  for (let start = 0; start < size; start += WINDOW) {
    const inWindow = () => pool`workspace_id = ${id} and seq >= ${start} and seq < ${start + WINDOW}`;
    await pool<(Omit<Sighting, "how"> & { envelope: string; body: string | null })[]>`
      with found as materialized (
        select seq from events where ${inWindow()} and strpos(envelope, ${`_key":"${key}"`}) > 0
        union select seq from details where ${inWindow()} and (strpos(body, ${digest}) > 0 or ${inText})
      )
      select e.seq, e.envelope, e.action_key, place.trace_key, c.key as conversation_key,
        (select body from details where workspace_id = ${id} and seq = e.seq) as body,
        coalesce(c.customer_key, a.customer_key,
          (select min(customer_key) from actions where trace_key = place.trace_key)) as owner_key
      from found
      join lateral (select * from events where workspace_id = ${id} and seq = found.seq limit 1) e on true
      left join lateral (select * from actions where key = e.action_key limit 1) a on true
      join lateral (select coalesce(e.trace_key, a.trace_key) as trace_key) place on true
      left join lateral (select * from traces where key = place.trace_key limit 1) t on true
      left join lateral (
        select * from conversations where key = coalesce(e.conversation_key, a.conversation_key, t.conversation_key) limit 1
      ) c on true
    `.forEach(({ envelope: text, body, ...place }) => {
      const envelope = JSON.parse(text) as Envelope;
      const how = howOf(envelope, key);
      const mentions = body !== null && (body.includes(digest) || (isDistinctive(who) && body.search(word) >= 0));
      if (how === "named" || mentions)
        sightings.push({ ...place, ownerKey: place.ownerKey ?? fieldsOf(envelope).customer_key ?? null, how });
    });
    onProgress?.(Math.min(start + WINDOW, size), size);
  }
  return sightings;
}
