import { type Action, isRead } from "../action";
import type { Key, Time } from "../envelope";
import { timeInPlace } from "../order";
import {
  closesAt,
  hasPaid,
  isAgainstTheDeed,
  isJudgedAfresh,
  isLive,
  isOpen,
  lastActive,
  threadOf,
  wasEverUnknown,
} from "../twins";

// An action is filed wherever a later one may look for it: a twin under its likenesses, a denial under its thread.
// Filings lie on shelves, each shelf is split into sections, and a section is in order of place. So whatever a
// search wants is at the end of a few sections, however many other actions there are.

export interface Shelf {
  /** A likeness or a thread. Most have nothing under them, which one look-up shows. */
  under: Key;
  heading: string;
}

/** What the filings of a section have in common. It lets a search work out exactly which places can matter. */
export interface Section {
  /** How they stand: for twins some of `TwinMark`, for denials the tool, for calls a `CallStanding`. */
  standing: string;
  timed: boolean;
  windowMs: number;
  /** None of them ends later than this after its place. */
  spanMs: number;
}

export interface Filing extends Shelf {
  section: string;
  place: string;
  actionKey: Key;
  conversationKey: Key | null;
  /** In milliseconds: when a twin was last active, when a denial was made, or when a call stops being open. */
  ends: number;
}

export const NEVER = Number.MAX_SAFE_INTEGER;

export const TWIN_MARKS = { live: "L", paid: "P", unknown: "U" } as const;
export type TwinMark = (typeof TWIN_MARKS)[keyof typeof TWIN_MARKS];

export type CallStanding = "effect" | "open" | "ended";

/** Spans are rounded up to one of a few lengths, so that a shelf has few sections. */
const SHORTEST_SPAN_MS = 1000;
const SPAN_STEP = 16;

function sectionName(standing: string, timed: boolean, windowS: number, spanMs: number): string {
  let steps = 0;
  while (SHORTEST_SPAN_MS * SPAN_STEP ** steps < spanMs) steps += 1;
  return `${Number(timed)} ${windowS} ${steps} ${standing}`;
}

export function readSection(name: string): Section {
  const [timed, windowS, steps, ...standing] = name.split(" ");
  return {
    standing: standing.join(" "),
    timed: timed === "1",
    windowMs: Number(windowS) * 1000,
    spanMs: SHORTEST_SPAN_MS * SPAN_STEP ** Number(steps),
  };
}

export const timedTwinShelves = ({ likenesses, tenantKey = "" as Key }: Action): Shelf[] =>
  likenesses.map((under) => ({ under, heading: `twin ${tenantKey}` }));

/** With no time there is no window, so such twins are filed by conversation. */
export const untimedTwinShelves = ({ likenesses, tenantKey, conversationKey }: Action): Shelf[] =>
  conversationKey
    ? likenesses.map((key) => ({ under: conversationKey, heading: `twin ${tenantKey ?? ""} ${key}` }))
    : [];

/** Where a denial stands that another tool could go round. */
export function denialShelves(action: Action): Shelf[] {
  const [under, { targetKey, amount }] = [threadOf(action), action];
  const headings = [targetKey && `denied ${targetKey}`, amount && `denied ${amount.minor} ${amount.currency}`];
  return under ? headings.flatMap((heading) => (heading ? { under, heading } : [])) : [];
}

export function deniedCallShelves(action: Action): Shelf[] {
  const under = threadOf(action);
  return under && action.callKey ? [{ under, heading: `denied call ${action.callKey}` }] : [];
}

export function callShelves({ callKey, tenantKey }: Action, container: Key | undefined): Shelf[] {
  return callKey && container ? [{ under: callKey, heading: `call ${tenantKey ?? ""} ${container}` }] : [];
}

export const toolOf = ({ tool, operation }: Action): string => JSON.stringify([tool, operation]);

function file(action: Action, shelves: Shelf[], section: string, ends: number): Filing[] {
  const { key: actionKey, place, conversationKey = null } = action;
  return shelves.map(({ under, heading }) => ({ under, heading, section, place, actionKey, conversationKey, ends }));
}

function fileSpan(action: Action, shelves: Shelf[], standing: string, windowS: number, end: Time): Filing[] {
  const ends = Date.parse(end);
  return file(action, shelves, sectionName(standing, action.timed, windowS, ends - timeInPlace(action.place)), ends);
}

export function twinFilings(action: Action): Filing[] {
  const { live, paid, unknown } = TWIN_MARKS;
  const marks = (isLive(action) ? live : "") + (hasPaid(action) ? paid : "") + (wasEverUnknown(action) ? unknown : "");
  // One that was tried and came to nothing has no mark. It is filed so that a change to an earlier twin can find it.
  if (marks === "" && action.attempts.length === 0) return [];
  const shelves = action.timed ? timedTwinShelves(action) : untimedTwinShelves(action);
  return fileSpan(action, shelves, marks, action.duplicateWindowS, lastActive(action));
}

function denialFilings(action: Action): Filing[] {
  const { denial } = action;
  if (!denial || !isAgainstTheDeed(action) || isRead(action)) return [];
  const shelves = [...denialShelves(action), ...(denial.byPerson ? deniedCallShelves(action) : [])];
  return fileSpan(action, shelves, toolOf(action), 0, denial.at);
}

function callFilings(action: Action): Filing[] {
  if (!action.gated || isJudgedAfresh(action)) return [];
  const section = (standing: CallStanding): string => sectionName(standing, true, 0, 0);
  const inTrace = callShelves(action, action.traceKey);
  const filings = action.effects.length > 0 ? file(action, inTrace, section("effect"), NEVER) : [];
  if (!isOpen(action)) return filings.length > 0 ? filings : file(action, inTrace, section("ended"), NEVER);
  // A trace may have its conversation's id.
  const inConversation = action.conversationKey === action.traceKey ? [] : callShelves(action, action.conversationKey);
  const closes = closesAt(action);
  return [
    ...filings,
    ...file(action, [...inTrace, ...inConversation], section("open"), closes ? Date.parse(closes) : NEVER),
  ];
}

/** Stored filings are found again by calling this on the action as it was, so a change here needs them all remade. */
export const filingsOf = (action: Action): Filing[] =>
  isRead(action) ? [] : [...twinFilings(action), ...denialFilings(action), ...callFilings(action)];

/** Every key that it is, or could be, filed under, and that a search on its behalf looks under. */
export function keysAround(action: Action): Key[] {
  const thread = threadOf(action);
  return isRead(action) ? [] : thread ? [...action.likenesses, thread] : action.likenesses;
}
