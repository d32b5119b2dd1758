import type { Action } from "../action";
import type { Key, Time } from "../envelope";
import { placeAt } from "../order";
import { lastActive } from "../twins";
import {
  type CallStanding,
  callShelves,
  denialShelves,
  deniedCallShelves,
  type Section,
  type Shelf,
  TWIN_MARKS,
  type TwinMark,
  timedTwinShelves,
  toolOf,
  untimedTwinShelves,
} from "./filings";
import type { ActionNeed } from "./needs";

/** Which filings of a section fit. Every bound is exact, or those that do not fit could crowd out one that does. */
export interface Bounds {
  /** Places, both left out. */
  after?: string;
  before?: string;
  endsAfter?: number;
  endsBy?: number;
  conversationKey?: Key;
}

/** Asks for the latest filings that fit, in each section of a shelf. */
export interface Search extends Shelf {
  boundsIn(section: Section): Bounds | false;
}

const on = (shelves: Shelf[], boundsIn: Search["boundsIn"]): Search[] =>
  shelves.map((shelf) => ({ ...shelf, boundsIn }));

const endingAfter = (time: number, { spanMs }: Section): Bounds => ({ after: placeAt(time - spanMs), endsAfter: time });

/** The searches that find what `areTwins` accepts. `now` is as it is there. */
function twinSearches(action: Action, now: Time = lastActive(action)): Search[] {
  const { timed, conversationKey } = action;
  function inWindow(section: Section): Bounds | false {
    const windowMs = Math.max(action.duplicateWindowS * 1000, section.windowMs);
    const before = placeAt(Date.parse(now) + windowMs);
    return windowMs > 0 && { ...endingAfter(Date.parse(action.at) - windowMs, section), before };
  }
  const inConversation = (): Bounds | false => conversationKey !== undefined && { conversationKey };
  return [
    ...on(timedTwinShelves(action), timed ? inWindow : inConversation),
    ...on(untimedTwinShelves(action), () => ({})),
  ];
}

export const narrowed = (searches: Search[], narrow: (bounds: Bounds, section: Section) => Bounds | false): Search[] =>
  searches.map((search) => ({
    ...search,
    boundsIn(section) {
      const bounds = search.boundsIn(section);
      return bounds && narrow(bounds, section);
    },
  }));

const marked = (mark: TwinMark, searches: Search[]): Search[] =>
  narrowed(searches, (bounds, { standing }) => standing.includes(mark) && bounds);

// An action's window reaches past its own place, so its place is the tighter bound.
const earlierThan = ({ place }: Action, searches: Search[]): Search[] =>
  narrowed(searches, (bounds) => ({ ...bounds, before: place }));

const byAnotherTool = (action: Action, boundsIn: Search["boundsIn"]): Search[] =>
  on(denialShelves(action), (section) => section.standing !== toolOf(action) && boundsIn(section));

export function searchesFor(need: ActionNeed): Search[] {
  const action = need.of;
  switch (need.type) {
    case "live twins":
      return marked(TWIN_MARKS.live, twinSearches(action, need.now));
    case "earlier paid twins":
      return earlierThan(action, marked(TWIN_MARKS.paid, twinSearches(action)));
    case "earlier unknown twins":
      return earlierThan(action, marked(TWIN_MARKS.unknown, twinSearches(action)));
    case "recent denials": {
      const recent = (section: Section): Bounds =>
        endingAfter(Date.parse(need.now) - action.duplicateWindowS * 1000, section);
      return [...byAnotherTool(action, recent), ...on(deniedCallShelves(action), recent)];
    }
    case "sidestepped denials": {
      const cameFirst = ({ timed }: Section): Bounds =>
        timed && action.timed ? { endsBy: Date.parse(action.at) } : {};
      return earlierThan(action, byAnotherTool(action, cameFirst));
    }
    case "same call": {
      const inTrace = callShelves(action, action.traceKey);
      const stillOpen = ({ standing }: Section): Bounds | false =>
        (standing as CallStanding) === "open" && { endsAfter: Date.parse(need.now) };
      return [
        ...on(inTrace, () => ({})),
        ...on([...inTrace, ...callShelves(action, action.conversationKey)], stillOpen),
      ];
    }
  }
}
