import { type Hit, toHits } from "@/components/search/hit";
import { listConversations, openingLines } from "@/lib/server/features/reads/container-list";
import { lookupPage } from "@/lib/server/features/search/lookup";
import type { Caller } from "@/lib/server/platform/caller";

const PAGE = 50;

/** A page of matches, or its `first` few. A conversation comes with its opening line and how it ended. */
export async function findHits(
  caller: Caller,
  q: string,
  { cursor, first }: { cursor?: string; first?: number },
): Promise<{ hits: Hit[]; next: string | null }> {
  const { items, next_cursor: next } = await lookupPage(caller, q, PAGE, cursor);
  const hits = toHits(items).slice(0, first);
  const ids = hits.flatMap(({ what, conversationId }) => (what === "conversation" ? (conversationId ?? []) : []));
  if (ids.length === 0) return { hits, next };
  const [summaries, openings] = await Promise.all([
    listConversations(caller, { conversation_id: ids }, { limit: PAGE }),
    openingLines(caller, ids),
  ]);
  const described = hits.map((hit) => {
    const summary = summaries.items.find(({ conversation_id }) => conversation_id === hit.conversationId);
    if (hit.what !== "conversation" || !summary) return hit;
    const { conversation_id: id, states, findings } = summary;
    const opening = openings.get(id);
    if (opening === undefined) return { ...hit, states, findings };
    // The match is often in the opening line itself, which need not be shown twice.
    const repeats = opening.replace(/\s+/g, " ").startsWith(hit.note.replace(/…$/, ""));
    return { ...hit, states, findings, title: opening, note: repeats ? id : `${hit.note} · ${id}` };
  });
  return { hits: described, next };
}
