import { FINDING_KINDS } from "@/sdk/src/contract";
import { type Action, isRead } from "../action";
import type { LoggedEvent } from "../envelope";
import { FINDING_TITLES } from "../finding-text";
import { compareEvents } from "../order";
import { formatCount, listed, plural, toolName } from "../words";
import { type ActionLine, lineOf } from "./line";
import { changedText, urgencyOf, verdictOf } from "./outcome";
import { agentName, inWords, mentioned, saying, standingOf, theAgent, times } from "./phrases";
import {
  changesIn,
  type Deed,
  type Dossier,
  firstSaid,
  flagsOn,
  isErased,
  isMessageFrom,
  ownEvents,
  sumOf,
  type Unlisted,
} from "./record";
import { noteStep, type Phase, stepsOf } from "./steps";

export interface Passage {
  label: string;
  sentences: string[];
}

/** One action's part of the story. */
export interface Chapter extends ActionLine {
  passages: Passage[];
  /** The outside references that its sentences hold. */
  references: string[];
}

/** A trace in plain sentences. They come from the facts alone, so the same log always tells the same story. */
export interface Story {
  headline: string;
  opening: Passage[];
  chapters: Chapter[];
  closing: Passage[];
}

const MOST_CHAPTERS = 12;
const MOST_SENTENCES = 8;
const MOST_VERDICTS = 3;

function passage(label: string, all: (string | false | undefined)[]): Passage[] {
  const sentences = all.filter((one): one is string => Boolean(one));
  const extra = sentences.length - MOST_SENTENCES;
  if (extra > 1)
    sentences.splice(MOST_SENTENCES / 2, extra, `(${formatCount(extra)} more steps are on the trace's page.)`);
  return sentences.length > 0 ? [{ label, sentences }] : [];
}

/** For whom it acted, and what it was asked and understood. */
export function backgroundText(deed: Deed, { notes }: Dossier): string[] {
  const events = ownEvents(deed);
  const [request, interpretation] = [firstSaid(events, "request"), firstSaid(events, "interpretation")];
  const [customer, tenant, principal] = (["customer_id", "tenant_id", "on_behalf_of"] as const).map((field) =>
    firstSaid(events, field),
  );
  const whom = [
    customer && `for the customer ${customer}`,
    tenant && `in the tenant ${tenant}`,
    principal && principal !== customer && `on behalf of ${principal}`,
  ].filter(Boolean);
  return [
    whom.length > 0 && `It acted ${whom.join(", ")}.`,
    request && !notes.some(({ detail }) => detail?.text === request) && saying("The request was", request),
    interpretation && saying("The agent took it to mean", interpretation),
  ].filter((one): one is string => Boolean(one));
}

export function undecidedText({ action }: Deed): string {
  if (action.permission.status === "approved") return "The agent reported that it was approved, but not by whom.";
  if (isRead(action)) return "A read needs no approval.";
  if (action.verdict === "approved") return "No decision was recorded, and the tool's rules ask for none.";
  if (action.verdict === undefined || action.kind === undefined) return "No decision was recorded.";
  return `No decision was recorded, though the tool's rules would have ${action.verdict === "denied" ? "denied it" : "asked a person"}.`;
}

/** A correction that staff made elsewhere is only an effect: no agent proposed or tried it. */
export function recordedBy({ action, events }: Deed, { names, mentions }: Dossier): string | undefined {
  const first = events[0]?.envelope;
  const name = first?.event_type === "effect.confirmed" && action.attempts.length === 0 && names.get(first.by ?? "");
  if (!name || !action.compensatesKey) return undefined;
  return `${name} recorded it, to correct ${mentioned(mentions.get(action.compensatesKey))}.`;
}

export const referencesOf = ({ effects, attempts, receipts }: Action): string[] =>
  [...new Set([...effects, ...attempts, ...receipts].flatMap(({ reference }) => reference ?? []))].slice(0, 50);

export function chapterOf(deed: Deed, dossier: Dossier): Chapter {
  const { action } = deed;
  const steps = stepsOf(deed, dossier);
  const of = (...phases: Phase[]): string[] =>
    steps.filter(({ phase }) => phases.includes(phase)).map(({ text }) => text);
  const decisions = of("decision");
  const recorder = recordedBy(deed, dossier);
  const called = `${theAgent(action.agent)} called ${toolName(action)}.`;
  const mismatch = action.hashMismatch && !action.gated && "What was sent was not the input that had been approved.";
  return {
    ...lineOf(deed, dossier),
    references: referencesOf(action),
    passages: [
      ...passage("Recorded", [recorder]),
      ...passage("Proposed", recorder ? [] : [of("intent")[0] ?? called, ...backgroundText(deed, dossier)]),
      ...passage("Decided", recorder || decisions.length > 0 ? decisions : [undecidedText(deed)]),
      ...passage("Tried", [...of("attempt", "check"), mismatch]),
      ...passage("Changed", [...of("effect"), ...changedText(deed, dossier)]),
      ...passage("Receipt", of("receipt")),
    ],
  };
}

type Counted = Pick<Unlisted, "state" | "count">;

const counted = (deeds: Deed[]): Counted[] => deeds.map(({ action }) => ({ state: action.state, count: 1 }));

const unlistedChanges = ({ unlisted }: Dossier): Counted[] => unlisted.filter(({ read }) => !read);

function readsText({ deeds, unlisted }: Dossier): string[] {
  const reads = deeds.filter(({ action }) => isRead(action));
  const all = [...counted(reads), ...unlisted.filter(({ read }) => read)];
  const total = sumOf(all);
  if (total === 0) return [];
  const tools = [...new Set(reads.map(({ action }) => toolName(action)))];
  const named = tools.length > 4 ? [...tools.slice(0, 3), plural(tools.length - 3, "other tool")] : tools;
  const agents = [...new Set(reads.flatMap(({ action }) => agentName(action.agent) ?? []))];
  const unanswered = sumOf(all.filter(({ state }) => state === "unknown" || state === "failed"));
  const failures =
    total === 1 ? " It got no usable answer." : ` No usable answer came to ${inWords(unanswered)} of them.`;
  const agent = agents.length === 1 ? ` ${agents[0]}` : "";
  const using = named.length > 0 ? `, ${total > reads.length ? "lately " : ""}with ${listed(named)}` : "";
  return [`The agent${agent} looked something up ${times(total)}${using}.${unanswered > 0 ? failures : ""}`];
}

/** The `count` that matter most, in the order in which they happened. */
export function foremost(deeds: Deed[], dossier: Dossier, count: number): Deed[] {
  const ranked = deeds
    .map((deed) => ({ deed, urgency: urgencyOf(deed, dossier) }))
    .sort((a, b) => b.urgency - a.urgency);
  const chosen = new Set(ranked.slice(0, count).map(({ deed }) => deed));
  return deeds.filter((deed) => chosen.has(deed));
}

function tally(all: Counted[]): string {
  const counts = new Map<string, number>();
  for (const { state, count } of all) counts.set(standingOf(state), (counts.get(standingOf(state)) ?? 0) + count);
  const agreeing = (text: string): string =>
    text
      .replace(/^is/, "are")
      .replace(/^was/, "were")
      .replace(/^has/, "have")
      .replace(/^awaits/, "await");
  return listed([...counts].map(([text, count]) => `${formatCount(count)} ${count === 1 ? text : agreeing(text)}`));
}

export function headlineOf(dossier: Dossier): string {
  const all = changesIn(dossier);
  const unlisted = unlistedChanges(dossier);
  if (all.length + unlisted.length === 0) {
    return dossier.deeds.length > 0
      ? "The agent only looked things up, and changed nothing."
      : "The agent took no action.";
  }
  // A replaced action is told by its successor.
  const current = all.filter(({ action }) => action.state !== "superseded");
  const changes = current.length > 0 ? current : all;
  const verdicts = changes.slice(0, MOST_VERDICTS).map((deed) => verdictOf(deed, dossier));
  const everything = [...counted(changes), ...unlisted.filter(({ state }) => state !== "superseded")];
  const total = sumOf(everything);
  if (new Set(verdicts).size === total) return verdicts.join(" ");
  const worst = foremost(changes, dossier, 1).filter((deed) => urgencyOf(deed, dossier) > 1);
  return [
    ...worst.map((deed) => verdictOf(deed, dossier)),
    `Of ${plural(total, "action")}, ${tally(everything)}.`,
  ].join(" ");
}

/** What the record itself lacks. */
export function caveatsOf({ deeds, notes }: Dossier): string[] {
  const events = [...notes, ...deeds.flatMap((deed) => deed.events)];
  const reported = deeds.filter(({ action }) => !action.gated).length;
  const untimed = events.some(({ envelope }) => envelope.source === "reported" && !envelope.occurred_at);
  return [
    reported > 0 &&
      `${reported === deeds.length ? "This" : "Part of this"} was reported afterwards, and did not pass through the gate.`,
    untimed && "Not every time was recorded, so some steps have only their order.",
    events.some(({ leftOutBytes }) => leftOutBytes !== undefined) &&
      "Some events are very large, and were read without their words. Each opens whole as a raw event.",
    events.some(isErased) && "Words and ids have been erased. The states, amounts and references remain.",
  ].filter((one) => one !== false);
}

/** What was written to the agent before its last action. A thank-you afterwards asked for nothing. */
function askedIn({ deeds, notes }: Dossier): LoggedEvent[] {
  const written = notes.filter((note) => isMessageFrom(note, "customer") || isMessageFrom(note, "operator"));
  const last = deeds.at(-1)?.events[0];
  const before = written.filter(({ envelope }) => last && compareEvents(envelope, last.envelope) < 0);
  return before.length > 0 ? before : written;
}

/** `focusId` names an action that gets a chapter even if it is a read, or one of very many. */
export function tellStory(dossier: Dossier, focusId?: string): Story {
  const { deeds, notes } = dossier;
  const changes = changesIn(dossier);
  const chosen = new Set(foremost(changes, dossier, MOST_CHAPTERS));
  const told = deeds.filter((deed) => chosen.has(deed) || deed.id === focusId);
  const untold = changes.filter((deed) => !chosen.has(deed) && deed.id !== focusId);
  const unlisted = unlistedChanges(dossier);
  const textOf = (event: LoggedEvent): string | undefined => noteStep(event, dossier)?.text;

  const handoffs = notes.filter(({ envelope }) => envelope.event_type === "handoff.recorded");
  const answer = notes.findLast((note) => isMessageFrom(note, "agent"));
  return {
    headline: headlineOf(dossier),
    opening: [
      ...passage("Asked", askedIn(dossier).map(textOf)),
      ...passage("Looked up", readsText(dossier)),
      ...passage("Handed over", handoffs.map(textOf)),
    ],
    chapters: told.map((deed) => chapterOf(deed, dossier)),
    closing: [
      ...passage("Also", [
        untold.length > 0 && `The trace holds ${plural(untold.length, "more action")}: ${tally(counted(untold))}.`,
        unlisted.length > 0 &&
          `The list of its actions holds ${formatCount(sumOf(unlisted))} earlier ones too: ${tally(unlisted)}.`,
      ]),
      ...passage("Answered", [answer && textOf(answer)]),
      ...passage("Record", caveatsOf(dossier)),
    ],
  };
}

/** The story for a terminal or an API client. No control character that an agent sent survives in it. */
export function storyText(dossier: Dossier, focusId?: string): string {
  const { headline, opening, chapters, closing } = tellStory(dossier, focusId);
  const lines = (passages: Passage[], indent = ""): string[] =>
    passages.map(({ label, sentences }) => `${indent}${label}: ${sentences.join(" ")}`);
  const findings = dossier.deeds.flatMap((deed) =>
    flagsOn(dossier, deed)
      .toSorted((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind))
      .map(({ kind, status }) => `${FINDING_TITLES[kind]} (${kind}, ${status}).`),
  );
  const blocks = [
    [headline],
    lines(opening),
    ...chapters.map(({ title, id, state, passages }) => [`${title} (${id}, ${state})`, ...lines(passages, "  ")]),
    lines([...closing, ...passage("Findings", [...new Set(findings)])]),
  ];
  const clean = (line: string): string => line.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ");
  return blocks.flatMap((block) => (block.length > 0 ? [block.map(clean).join("\n")] : [])).join("\n\n");
}
