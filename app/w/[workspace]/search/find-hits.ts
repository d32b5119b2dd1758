import { type Hit, toHits } from "@/components/search/hit";
import { tookEffectWords } from "@/lib/domain/totals";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { subjectsFound } from "@/lib/server/features/profiles/landing";
import type { Subject } from "@/lib/server/features/profiles/subjects";
import { listConversationRows } from "@/lib/server/features/reads/conversation-rows";
import { totalsOfActions } from "@/lib/server/features/reads/summaries";
import { lookupPage } from "@/lib/server/features/search/lookup";
import type { Caller } from "@/lib/server/platform/caller";

const PAGE = 50;

/** A hit is made at every pause in typing, so it adds up few actions, and says nothing of more. */
const MOST_SUMMED = 1000;

async function subjectHit(caller: Caller, { what, noun, name, address, filter }: Subject): Promise<Hit> {
  const { actions, tookEffect, caveat } = await totalsOfActions(caller, filter, MOST_SUMMED);
  const done = tookEffect.length > 0 ? `Took effect: ${tookEffectWords(tookEffect)}` : "No change took effect";
  return {
    href: links[what](address),
    what,
    title: `${noun} ${name}`,
    note: caveat ? "All that was done, with its totals" : `${plural(actions, "action")} · ${done}`,
    ...{ states: [], findings: [], at: null, conversationId: null },
  };
}

/** A conversation comes with its opening line and how it ended. */
async function described(caller: Caller, hits: Hit[]): Promise<Hit[]> {
  const ids = hits.flatMap(({ what, conversationId }) => (what === "conversation" ? (conversationId ?? []) : []));
  if (ids.length === 0) return hits;
  const { items } = await listConversationRows(caller, { conversation_id: ids }, { limit: PAGE });
  return hits.map((hit) => {
    const row = items.find(({ conversation_id }) => conversation_id === hit.conversationId);
    if (hit.what !== "conversation" || !row) return hit;
    const { conversation_id: id, states, findings, opening } = row;
    if (opening === null) return { ...hit, states, findings };
    // The match is often in the opening line itself, which need not be shown twice.
    const repeats = opening.replace(/\s+/g, " ").startsWith(hit.note.replace(/…$/, ""));
    return { ...hit, states, findings, title: opening, note: repeats ? id : `${hit.note} · ${id}` };
  });
}

interface Found {
  hits: Hit[];
  next: string | null;
  /** The page that Enter opens, if it is clear which is meant. */
  landing?: string;
}

/** A page of matches, or its `first` few. The pages of customers and targets lead, unless an exact id does. */
export async function findHits(
  caller: Caller,
  q: string,
  { cursor, first }: { cursor?: string; first?: number },
): Promise<Found> {
  const { items, next_cursor: next } = await lookupPage(caller, q, PAGE, cursor);
  const subjects = cursor === undefined ? await subjectsFound(caller, q, items) : [];
  const [pages, matches] = await Promise.all([
    Promise.all(subjects.map((subject) => subjectHit(caller, subject))),
    described(caller, toHits(items).slice(0, first)),
  ]);
  const exact = toHits(items.filter(({ seq }) => seq === null)).length;
  const hits = [...matches.slice(0, exact), ...pages, ...matches.slice(exact)].slice(0, first);
  const isClear = (pages.length === 1 && exact === 0) || (matches.length === 1 && exact >= pages.length && !next);
  return { hits, next, landing: isClear ? hits[0]?.href : undefined };
}
