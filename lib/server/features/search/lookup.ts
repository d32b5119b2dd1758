import { isIn } from "@/lib/domain/collections";
import { moneyOf } from "@/lib/domain/money";
import { type Reading, readQuery } from "@/lib/domain/search-query";
import { type Matched, wordsOf } from "@/lib/domain/search-terms";
import { shownId } from "@/lib/domain/shown-id";
import type { Paid } from "@/lib/domain/took-effect";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { type FindingKind, LIMITS, type State } from "@/sdk/src/contract";
import { conversationsWith, newestWith } from "./find";
import { exactHits, hitsIn, type Placed, placed } from "./hits";
import { catchUpIfNear } from "./index-maintenance";
import { termsFor } from "./terms";

export interface LookupItem extends Paid {
  matched: Matched;
  conversation_id: string | null;
  /** For an action with no trace, the action's id, which opens it. */
  trace_id: string | null;
  action_id: string | null;
  tool: string | null;
  operation: string | null;
  state: State | null;
  consequence: string | null;
  findings: FindingKind[];
  /** The event that matched. Null for an exact id. */
  seq: number | null;
  /** The words around the match, when it is in a message. */
  excerpt: string | null;
  /** Null when no time was recorded. */
  at: string | null;
}

export interface LookupPage {
  items: LookupItem[];
  next_cursor: string | null;
}

const LONGEST_QUERY = 2 * LIMITS.idLength;
const EVENTS_PER_ITEM = 4;

const NAMES_NO_ACTION: readonly Matched[] = ["conversation_id", "trace_id"];

/** Keeps the hits whose conversation has a message with the words, or whose action is described by them. */
async function withWords(workspace: Workspace, hits: Placed[], words: string[]): Promise<Placed[]> {
  const keys = hits.flatMap((hit) => hit.conversationKey ?? []);
  const saidIn = await conversationsWith(workspace, keys, words.map(termsFor(workspace).of));
  return hits.filter(({ conversationKey, action }) => {
    const description = wordsOf([action?.consequence, action?.tool, action?.operation].join(" "));
    return isIn(saidIn, conversationKey) || words.every((word) => description.includes(word));
  });
}

interface Stretch {
  /** Newest first. */
  hits: Placed[];
  /** Set if there may be more: every match from this event on is among the hits. */
  reached?: number;
}

async function indexedHits(
  workspace: Workspace,
  reading: Reading,
  most: number,
  before: number,
  isKnownId: boolean,
): Promise<Stretch> {
  const { forms, words, narrowed } = reading;
  const terms = termsFor(workspace);
  const newest = (texts: string[]): Promise<number[]> => newestWith(workspace, texts.map(terms.of), most, before);
  const wholes = new Map(forms.map((form) => [terms.of(form), form]));
  const lists = await Promise.all([...wholes.values()].map((form) => newest([form])));
  // An id that was found whole is not also sought in pieces.
  const isFound = isKnownId || lists.some((seqs) => seqs.length > 0);
  const isPhrase = forms.every((form) => /\s/.test(form));
  if ((!isFound || isPhrase) && words.some((word) => !wholes.has(terms.of(word)))) lists.push(await newest(words));
  const hits = await placed(workspace, await hitsIn(workspace, lists.flat(), forms, words));
  if (narrowed && !isFound) {
    const seqs = await newest([narrowed.by]);
    const found = await placed(workspace, await hitsIn(workspace, seqs, [narrowed.by], words));
    hits.push(...(await withWords(workspace, found, narrowed.words)));
    lists.push(seqs);
  }
  const reached = Math.max(-1, ...lists.flatMap((seqs) => seqs[most - 1] ?? []));
  return {
    hits: hits.filter(({ seq = 0 }) => seq >= reached).sort((a, b) => (b.seq ?? 0) - (a.seq ?? 0)),
    reached: reached < 0 ? undefined : reached,
  };
}

/** What was done to an order comes before a look at it, that before talk of it, and talk before a list that holds it. */
function weakness({ matched, action, seq }: Placed): number {
  if (seq === undefined) return 0;
  if (matched === "text" || matched === "output") return matched === "text" ? 3 : 4;
  return action?.kind === "read" ? 2 : 1;
}

function itemOf({ matched, action, trace, conversation, seq, excerpt }: Placed): LookupItem {
  const actionId = action ? shownId(action.id, action.key) : null;
  const shown = NAMES_NO_ACTION.includes(matched) && trace ? undefined : action;
  return {
    matched,
    conversation_id: conversation ? shownId(conversation.conversationId, conversation.key) : null,
    trace_id: trace ? shownId(trace.traceId, trace.key) : actionId,
    action_id: shown ? actionId : null,
    tool: shown?.tool ?? null,
    operation: shown?.operation ?? null,
    state: shown?.state ?? null,
    consequence: shown?.consequence ?? null,
    amount: shown ? moneyOf(shown.amountMinor, shown.currency) : null,
    paid: shown ? moneyOf(shown.paidMinor, shown.paidCurrency) : null,
    findings: shown?.findings ?? [],
    seq: seq ?? null,
    excerpt: excerpt ?? null,
    at: [action, trace].find((row) => row?.timed)?.at.toISOString() ?? null,
  };
}

const pathOf = ({ conversation_id, trace_id, action_id }: LookupItem): string[] =>
  [conversation_id && `c${conversation_id}`, trace_id && `t${trace_id}`, action_id && `a${action_id}`].filter(
    (step) => step !== null,
  );

/** One item an action, trace or conversation, and none for a place that an earlier item already leads into. */
function distinct(items: readonly LookupItem[]): LookupItem[] {
  const reached = new Set<string>();
  return items.filter((item) => {
    const steps = pathOf(item);
    const isNew = !reached.has(steps.at(-1) ?? "");
    for (const step of steps) reached.add(step);
    return isNew;
  });
}

/** How many of the hits lead to the first `limit` places. */
function countWithin(hits: readonly Placed[], limit: number): number {
  const places = new Set<string | undefined>();
  const past = hits.findIndex((hit) => places.add(pathOf(itemOf(hit)).at(-1)).size > limit);
  return past === -1 ? hits.length : past;
}

/** Finds any id, an order number, an e-mail address or words from a message. Exact ids come first, then the newest. */
export async function lookupPage(caller: Caller, q: string, limit = 50, cursor?: string): Promise<LookupPage> {
  authorize(caller, "log:read");
  if (q.length > LONGEST_QUERY) throw invalid(`A search holds at most ${LONGEST_QUERY} characters. Use fewer words.`);
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw invalid("This cursor is not one that a search gave.");
  const query = q.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim();
  if (query === "") return { items: [], next_cursor: null };
  const { workspace } = caller;

  await catchUpIfNear(workspace);
  const reading = readQuery(query);
  const exact = await exactHits(workspace, reading.forms, limit);
  const isKnownId = exact.some(({ matched }) => matched !== "event_id");
  const before = Number(cursor ?? Number.MAX_SAFE_INTEGER);
  const [first, { hits, reached }] = await Promise.all([
    placed(workspace, cursor === undefined ? exact : []),
    indexedHits(workspace, reading, limit * EVENTS_PER_ITEM, before, isKnownId),
  ]);
  const all = [...first, ...hits];
  const shown = all.slice(0, countWithin(all, limit));
  const leftOut = all[shown.length]?.seq;
  const next = leftOut === undefined ? reached : leftOut + 1;
  return {
    items: distinct(shown.sort((a, b) => weakness(a) - weakness(b)).map(itemOf)),
    next_cursor: next === undefined ? null : String(next),
  };
}

export const lookup = async (caller: Caller, q: string, limit?: number): Promise<LookupItem[]> =>
  (await lookupPage(caller, q, limit)).items;
