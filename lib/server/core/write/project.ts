import type { Action } from "@/lib/domain/action";
import { isRead } from "@/lib/domain/action";
import { valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { ofType } from "@/lib/domain/envelope";
import { findingNeeds, findingsOf } from "@/lib/domain/findings";
import { keysAround } from "@/lib/domain/history/filings";
import {
  bearsOnVerdicts,
  followersOf,
  laterTwinsOf,
  type Revisit,
  searchOf,
  type TwinsRevisit,
  threadQuestionOf,
  type VerdictsRevisit,
} from "@/lib/domain/history/revisits";
import { lastCatalogueOf } from "../log/settings";
import { addCounts, countChanges, toActionRow, writeActions } from "./action-rows";
import { conversationsIn, withConversation, writeConversations, writeTraces } from "./containers";
import { type Refiling, refile, writeFilings } from "./filing-rows";
import { writeFindings } from "./finding-rows";
import type { ActionChange, Commit } from "./projection";
import type { Entry, WorkingSet } from "./working-set";

const actionOf = (set: WorkingSet, { key }: Entry): Action => set.action(key) as Action;

const INHERITED = ["conversationKey", "agentId", "agentVersion", "model"] as const;

/** A trace's conversation and agent pass to its actions, whichever arrived first. Those not in hand are revisited. */
function spreadTraceContext(set: WorkingSet, touched: Entry[]): Revisit[] {
  for (const entry of touched) {
    const { traceKey, conversationKey } = actionOf(set, entry);
    const trace = valueAt(set.traces, traceKey);
    if (trace?.current) trace.current = withConversation(trace.current, conversationKey);
  }
  for (const entry of touched) {
    const now = valueAt(set.traces, actionOf(set, entry).traceKey)?.current;
    if (INHERITED.some((field) => (entry.trace?.[field] ?? null) !== (now?.[field] ?? null))) set.touch(entry);
  }
  return [...set.traces].flatMap(([key, { stored, current }]) =>
    stored && INHERITED.some((field) => stored[field] !== current?.[field]) ? { type: "trace", key } : [],
  );
}

interface Refiled extends Refiling {
  /** The action as it was and as it is, if it changed in a way that later ones could notice. */
  changed: Action[];
}

function refiled(set: WorkingSet, entry: Entry): Refiled {
  const [before, after] = [set.asStored(entry), actionOf(set, entry)];
  const { removed, written } = refile(before, after);
  const hasChanged = entry.events.length > entry.storedEvents || removed.length + written.length > 0;
  return { removed, written, changed: hasChanged ? (before ? [before, after] : [after]) : [] };
}

/** Findings look back in time, so a change bears on the later twins, and on what followed a denial. */
async function revisitsAfter(set: WorkingSet, changed: Action[]): Promise<Revisit[]> {
  const { shelves } = set;
  const isLeftOut = (entry: Entry, { place }: Action): boolean => !entry.touched && actionOf(set, entry).place > place;
  const certain: TwinsRevisit[] = [];
  const possible: TwinsRevisit[] = [];
  for (const action of changed) {
    // The shelves pass over what is in hand.
    if (set.inHandUnder(action.likenesses).some((entry) => isLeftOut(entry, action)))
      certain.push(...laterTwinsOf(action));
    else if (!shelves.hasNothingUnder(keysAround(action))) possible.push(...laterTwinsOf(action));
  }
  await shelves.survey(possible);
  const all = [
    ...certain,
    ...possible.filter((revisit) => shelves.stretchesOf(searchOf(revisit))?.length),
    ...changed.flatMap(followersOf).filter(({ thread }) => mayHaveStoredActions(set, thread)),
  ];
  return [...new Map(all.map((revisit) => [JSON.stringify(revisit), revisit])).values()];
}

/** False only for a trace that this commit began. Whether a conversation is new is not known under the lock. */
const mayHaveStoredActions = ({ traces }: WorkingSet, thread: Key): boolean =>
  !traces.has(thread) || traces.get(thread)?.stored !== undefined;

function verdictsAfter(set: WorkingSet, touched: Entry[]): Revisit[] {
  const catalogue = lastCatalogueOf(set.workspace);
  const byThread = new Map<Key, VerdictsRevisit>();
  for (const entry of touched) {
    const action = actionOf(set, entry);
    if (!bearsOnVerdicts(catalogue, action)) continue;
    const isOnlyJudged =
      entry.events.length > entry.storedEvents && entry.events.slice(entry.storedEvents).every(ofType("action.judged"));
    const thread = threadQuestionOf(action);
    const known = byThread.get(thread.key) ?? { from: action.lastSeq, upTo: action.lastSeq };
    const [from, upTo] = [Math.min(known.from, action.lastSeq), Math.max(known.upTo, action.lastSeq)];
    if (!isOnlyJudged) byThread.set(thread.key, { type: "verdicts", ...thread, from, upTo });
  }
  return [...byThread.values()];
}

export interface Projected {
  commit: Commit;
  revisits: Revisit[];
  /** Starts every statement at once, so that they travel with whatever is sent beside them. */
  write(): Promise<unknown>;
}

/** Works out how the touched actions change the core read tables. */
export async function project(set: WorkingSet): Promise<Projected> {
  const { store, workspace, added } = set;
  const touched = [...set.entries.values()].filter((entry) => entry.touched);
  const ofTraces = spreadTraceContext(set, touched);
  await set.gather(touched.flatMap((entry) => findingNeeds(actionOf(set, entry))));

  const changes = touched.map((entry): ActionChange => {
    const action = actionOf(set, entry);
    const findings = findingsOf(action, set);
    return { before: entry.row, after: toActionRow(workspace, entry, action, findings), action, findings };
  });
  const refilings = touched.flatMap((entry) => (isAlwaysRead(entry, actionOf(set, entry)) ? [] : refiled(set, entry)));
  const ofActions = await revisitsAfter(
    set,
    refilings.flatMap(({ changed }) => changed),
  );
  const traces = [...set.traces.values()].flatMap(({ stored, current }) =>
    current && current !== stored ? current : [],
  );
  return {
    commit: { workspace, events: added, actions: changes },
    revisits: [...ofTraces, ...ofActions, ...verdictsAfter(set, touched)],
    write: () =>
      Promise.all([
        writeActions(store, changes),
        writeFilings(store, refilings),
        addCounts(store, countChanges(changes)),
        writeTraces(store, traces),
        writeConversations(store, conversationsIn(workspace, added, changes)),
        writeFindings(store, workspace, changes),
      ]),
  };
}

/** Reads are never filed, but an action may be found to be one only when its tool is catalogued. */
const isAlwaysRead = ({ row }: Entry, action: Action): boolean => isRead(action) && (!row || row.kind === action.kind);
