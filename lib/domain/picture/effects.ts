import type { Money } from "@/sdk/src/contract";
import { type Action, type Attempt, type Effect, isRead, isRunning, isUnsettled, sameMoney } from "../action";
import { fieldsOf, type LoggedEvent, ofType } from "../envelope";
import { formatMoney } from "../money";
import { changedText } from "../story/outcome";
import { type Deed, type Dossier, flagsOn } from "../story/record";
import { capitalize, spaced } from "../words";
import type { Sent } from "./attempts";
import { type Branch, DASHED, FAINT, type Figure, particulars, SOLID, type Tie, type Tied } from "./figure";

export interface Drawn {
  effect: Effect;
  /** The attempt that made it, or the likeliest. */
  from?: Attempt;
  /** The same had been done before, by this action or by a twin. */
  isRepeat: boolean;
}

/** An outcome, with the amount of the standing effect that it draws, if it draws one. */
export type Outcome = Tied & { stands?: { amount?: Money } };
export type Grown = Branch & { outcomes: Outcome[]; isAttempt: boolean };

export const effectNoun = ({ kind }: Action): string => (kind && kind !== "read" ? spaced(kind) : "effect");

/** An action's effects, in the order of the attempts that made them. */
export function effectsOf(deed: Deed, dossier: Dossier): Drawn[] {
  const { attempts, effects } = deed.action;
  const own = (effect: Effect): Attempt | undefined => attempts.find(({ key }) => key === effect.attemptKey);
  const taken = new Set(effects.map(own));
  const suspects = attempts.filter((attempt) => !taken.has(attempt) && attempt.wasUnknown && !attempt.ruledOut);
  const hasTwin = flagsOn(dossier, deed).some(({ kind, related }) => kind === "duplicate_effect" && related);
  let standing = hasTwin ? 1 : 0;
  return effects
    .map((effect) => ({ effect, from: own(effect) ?? suspects.pop() ?? attempts.at(-1) }))
    .sort((a, b) => attempts.indexOf(a.from as Attempt) - attempts.indexOf(b.from as Attempt))
    .map((drawn) => ({ ...drawn, isRepeat: drawn.effect.standing && standing++ > 0 }));
}

const ofOutcome = ofType("effect.confirmed", "effect.reversed", "status.checked", "action.resolved", "receipt.issued");
const seqsOf = (events: LoggedEvent[]): number[] => events.map(({ envelope }) => envelope.seq);
const LEARNED_LATER: Tie = { ...DASHED, mark: "check" };

const referenceIn = ({ envelope }: LoggedEvent): string | undefined => fieldsOf(envelope).external_reference;

/** Named after the first event to give its reference. An action has at most one effect with none. */
export function effectId({ action, events }: Deed, { reference }: Effect): string {
  const first = reference === undefined ? undefined : events.find((event) => referenceIn(event) === reference);
  return `effect-${first?.envelope.seq ?? action.firstSeq}`;
}

function effectFigure({ effect, isRepeat }: Drawn, deed: Deed, checks: LoggedEvent[]): Figure {
  const { action, events } = deed;
  const { amount, reference, standing } = effect;
  const isAbout = (event: LoggedEvent): boolean =>
    referenceIn(event) === undefined
      ? !ofType("status.checked", "action.resolved")(event) || checks.includes(event)
      : referenceIn(event) === reference;
  const asked = amount && action.amount && !sameMoney(amount, action.amount) ? action.amount : undefined;
  const alarm = isRepeat ? "Duplicate" : asked && `Not ${formatMoney(asked)}`;
  return {
    id: effectId(deed, effect),
    glyph: standing ? "effect" : "reversed",
    body: standing ? "solid" : "box",
    mood: alarm || !standing ? "fault" : "plain",
    label: amount ? formatMoney(amount) : capitalize(effectNoun(action)),
    note: reference ?? "No reference",
    alarm: standing ? alarm : "Reversed",
    seqs: seqsOf(events.filter((event) => ofOutcome(event) && isAbout(event))),
    particulars: particulars(["Reference", reference, "id"], ["Asked for", asked && formatMoney(asked)]),
  };
}

type Look = Pick<Figure, "label" | "note"> & Partial<Figure>;

function doubtOf(action: Action, attempt: Attempt, checks: LoggedEvent[]): Look | undefined {
  const label = action.amount ? `${formatMoney(action.amount)}?` : "Not known";
  const look = { glyph: "unknown", body: "dashed", mood: "doubt", label } as const;
  if (isRunning(attempt)) return { ...look, note: "Not known yet" };
  if (attempt.result === "succeeded") return { ...look, note: "Not in the catalogue" };
  if (!isUnsettled(attempt)) return undefined;
  if (attempt.result === "pending") return { ...look, note: "Not final yet" };
  return { ...look, note: checks.length > 0 ? "A check could not tell" : "Nobody has checked" };
}

function withoutEffect({ action }: Deed, { attempt, checks }: Sent): Look {
  if (isRead(action)) return { label: "Nothing changed", note: undefined };
  const doubt = attempt && doubtOf(action, attempt, checks);
  if (doubt) return doubt;
  if (!attempt?.ruledOut) {
    const isOpen = !attempt && ["proposed", "approved", "awaiting_approval"].includes(action.state);
    return { label: isOpen ? "Nothing yet" : "Nothing changed", note: undefined };
  }
  const byPerson = checks.at(-1)?.envelope.event_type === "action.resolved";
  return { label: "Nothing found", note: byPerson ? "by a person who looked" : "by a status check" };
}

function emptyOutcome(deed: Deed, sent: Sent): Outcome {
  const figure: Figure = {
    id: sent.figure.id.replace("attempt", "outcome"),
    glyph: "nothing",
    body: "bare",
    mood: "plain",
    seqs: seqsOf(sent.checks),
    ...withoutEffect(deed, sent),
  };
  if (figure.body === "dashed") return { figure, tie: DASHED };
  return {
    figure,
    tie: sent.attempt && { ...FAINT, mark: sent.attempt.ruledOut ? "check" : undefined },
  };
}

/** Gives each attempt its effects, or what stands in their place. A refusal has neither, unless nothing else ran. */
export function withOutcomes(deed: Deed, dossier: Dossier, all: Sent[]): Grown[] {
  const { action } = deed;
  const drawn = effectsOf(deed, dossier);
  const branches = all.map((sent): Grown => {
    const { attempt, checks, figure, tie } = sent;
    const holdsThePlace = attempt ? true : action.attempts.length === 0 && sent === all.at(-1);
    const outcomes = (holdsThePlace ? drawn.filter(({ from }) => from === attempt) : []).map((one): Outcome => {
      const made = effectFigure(one, deed, checks);
      const link = attempt?.result === "succeeded" ? SOLID : LEARNED_LATER;
      return {
        figure: made,
        tie: figure.glyph === "stop" ? undefined : link,
        stands: one.effect.standing ? one.effect : undefined,
      };
    });
    const isShared = attempt && drawn.length > 0 && (attempt.result === "succeeded" || isExplained(attempt));
    const isOpen = attempt && (isUnsettled(attempt) || isRunning(attempt));
    if (isOpen || (holdsThePlace && outcomes.length === 0 && !isShared)) outcomes.push(emptyOutcome(deed, sent));
    return { figure, tie, outcomes, isAttempt: attempt !== undefined };
  });

  branches.forEach((branch, index) => {
    const attempt = all[index]?.attempt;
    if (!attempt || branch.outcomes.length > 0) return;
    const shared = drawn.find(({ effect }) => effect.reference === attempt.reference) ?? drawn[0];
    if (shared)
      branch.joins = { id: effectId(deed, shared.effect), tie: attempt.result === "succeeded" ? SOLID : DASHED };
  });

  // What it all came to is said at each standing effect, or else at the last outcome.
  const outcomes = branches.flatMap((branch): Outcome[] => branch.outcomes);
  const standing = outcomes.filter(({ stands }) => stands);
  const says = changedText(deed, dossier);
  for (const { figure } of standing.length > 0 ? standing : outcomes.slice(-1)) figure.says = says;
  const last = outcomes.at(-1)?.figure;
  if (last && flagsOn(dossier, deed).some(({ kind }) => kind === "unbacked_receipt")) {
    last.alarm ??= "Receipt unbacked";
    last.seqs = [...new Set([...last.seqs, ...seqsOf(deed.events.filter(ofType("receipt.issued")))])];
  }
  return branches;
}

/** It got no clear answer, and an effect accounts for it. */
const isExplained = ({ explained, ruledOut, result }: Attempt): boolean =>
  explained === true && !ruledOut && (result === undefined || result === "timeout_unknown" || result === "pending");
