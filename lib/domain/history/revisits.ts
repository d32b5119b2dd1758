import { type Action, isRead } from "../action";
import type { Catalogue } from "../catalogue";
import type { Key } from "../envelope";
import { placeAt, timeInPlace } from "../order";
import { hasPaid, threadOf, wasEverUnknown } from "../twins";
import { type Filing, type Shelf, timedTwinShelves, twinFilings, untimedTwinShelves } from "./filings";
import type { Search } from "./searches";

/** Names the stored actions whose rows or findings a change may have outdated. */
export type Revisit =
  /** Its actions inherit its conversation and its agent. */
  { type: "trace"; key: Key } | DenialRevisit | TwinsRevisit | VerdictsRevisit;

/** The reported calls of a thread, whose facts may have changed with the events `from` one `upTo` another. */
export interface VerdictsRevisit {
  type: "verdicts";
  by: "conversationKey" | "traceKey" | "key";
  key: Key;
  from: number;
  upTo: number;
}

/** What followed a denial in its thread, for the same target or amount. */
export interface DenialRevisit {
  type: "denial";
  deniedKey: Key;
  thread: Key;
  targetKey?: Key;
  amountMinor?: number;
  from: number;
}

/** The twins that came after an action, on one shelf. */
export interface TwinsRevisit extends Shelf {
  type: "twins";
  after: string;
  /** Absent where twins go by conversation, not by time. */
  window?: { ends: number; windowMs: number };
  conversationKey?: Key;
  /** The action's own filing, if it is on this shelf. Enough later ones like it hide it from all the rest. */
  own?: Pick<Filing, "section" | "ends">;
}

/** Findings look back only at twins that paid, or that had an unknown outcome. */
export function laterTwinsOf(action: Action): TwinsRevisit[] {
  const [filing] = hasPaid(action) || wasEverUnknown(action) ? twinFilings(action) : [];
  if (!filing) return [];
  const own = { section: filing.section, ends: filing.ends };
  const window = { ends: filing.ends, windowMs: action.duplicateWindowS * 1000 };
  const [ofTimed, ofUntimed] = action.timed
    ? [{ own, window }, {}]
    : [{ conversationKey: action.conversationKey }, { own }];
  const common = { type: "twins", after: action.place } as const;
  return [
    ...timedTwinShelves(action).map((shelf) => ({ ...common, ...shelf, ...ofTimed })),
    ...untimedTwinShelves(action).map((shelf) => ({ ...common, ...shelf, ...ofUntimed })),
  ];
}

export function searchOf({ under, heading, after, window, conversationKey }: TwinsRevisit): Search {
  const lastPlace = (windowMs: number): string | undefined =>
    window && placeAt(window.ends + Math.max(window.windowMs, windowMs));
  return { under, heading, boundsIn: ({ windowMs }) => ({ after, before: lastPlace(windowMs), conversationKey }) };
}

export function followersOf(action: Action): DenialRevisit[] {
  const thread = threadOf(action);
  const { denial, targetKey, amount } = action;
  if (!denial || !thread || isRead(action) || !(targetKey || amount)) return [];
  return [
    {
      type: "denial",
      deniedKey: action.key,
      thread,
      targetKey,
      amountMinor: amount?.minor,
      from: timeInPlace(action.place),
    },
  ];
}

/** Whether a reported action is judged by rules that look beyond its input, or could be a fact for one that is. */
export function bearsOnVerdicts({ sources, judgedLater }: Catalogue, action: Action): boolean {
  if (action.gated || action.tool === undefined || judgedLater.length === 0) return false;
  const makesFactsLapse = sources.length > 0 && !isRead(action) && action.targetKey !== undefined;
  return makesFactsLapse || sources.includes(action.tool) || judgedLater.includes(action.tool);
}

/** An action with no conversation and no trace is a thread by itself. */
export function threadQuestionOf({
  key,
  conversationKey,
  traceKey,
}: Pick<Action, "key" | "conversationKey" | "traceKey">): Pick<VerdictsRevisit, "by" | "key"> {
  if (conversationKey) return { by: "conversationKey", key: conversationKey };
  return traceKey ? { by: "traceKey", key: traceKey } : { by: "key", key };
}
