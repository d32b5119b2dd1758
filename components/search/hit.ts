import type { Matched } from "@/lib/domain/search-terms";
import { withPaidNote } from "@/lib/domain/took-effect";
import { spaced, toolName } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { LookupItem } from "@/lib/server/features/search/lookup";
import type { FindingKind, State } from "@/sdk/src/contract";

/** A match as the search box and the search page show it. */
export interface Hit {
  href: string;
  what: "action" | "trace" | "conversation" | "customer" | "target";
  title: string;
  /** Where it matched. */
  note: string;
  states: State[];
  findings: FindingKind[];
  at: string | null;
  conversationId: string | null;
}

const FIELDS: Partial<Record<Matched, string>> = {
  external_reference: "outside reference",
  lookup: "order number or other value",
  contact: "e-mail address",
  text: "message",
};

function placeOf(item: LookupItem): Pick<Hit, "href" | "what" | "title"> {
  const { matched, conversation_id: conversation, trace_id: trace, action_id: action } = item;
  const aboutTalk =
    matched === "conversation_id" || matched === "contact" || matched === "customer_id" || matched === "text";
  if (conversation && (aboutTalk || !trace)) {
    const at = matched === "text" ? (item.seq ?? undefined) : undefined;
    return {
      href: links.conversation(conversation, { at }),
      what: "conversation",
      title: `Conversation ${conversation}`,
    };
  }
  if (action)
    return {
      href: links.action(action),
      what: "action",
      title: withPaidNote(item.consequence ?? toolName(item), item),
    };
  return { href: links.trace(trace ?? ""), what: "trace", title: `Trace ${trace}` };
}

function toHit(item: LookupItem): Hit {
  const place = placeOf(item);
  const where = place.what !== "conversation" && item.conversation_id ? `, in ${item.conversation_id}` : "";
  return {
    ...place,
    note: item.excerpt ?? `Matches its ${FIELDS[item.matched] ?? spaced(item.matched)}${where}`,
    states: place.what === "action" && item.state ? [item.state] : [],
    findings: place.what === "action" ? item.findings : [],
    at: item.at,
    conversationId: item.conversation_id,
  };
}

/** One hit for each page that the matches lead to. */
export function toHits(items: LookupItem[]): Hit[] {
  const hits = items.map(toHit);
  const pageOf = ({ what, conversationId, href }: Hit) => (what === "conversation" ? conversationId : href);
  return hits.filter((hit, index) => hits.findIndex((other) => pageOf(other) === pageOf(hit)) === index);
}
