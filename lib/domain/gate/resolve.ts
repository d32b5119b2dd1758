import { type Action, type Attempt, isRunning, type Resolved, standingEffects } from "../action";
import type { Draft } from "../envelope";
import { spaced } from "../words";
import { declined, extend, type Ruling } from "./events";
import { openAttempts } from "./settle";

// A person's word on an outcome that no check could give, and its correction.

/** Changes with anything that whoever looks an outcome up should know of: an attempt, a result, another's word. */
export const outcomeVersion = ({ attempts, resolved, state }: Action): string =>
  `${attempts.length}.${resolved?.seq ?? 0}.${state}`;

/** A reported attempt has no lease, so one that never reported back can be ended only by a person. */
function unresolved(action: Action): Attempt[] {
  if (standingEffects(action).length > 0) return [];
  return [...openAttempts(action), ...(action.gated ? [] : action.attempts.filter(isRunning))];
}

/** The word that a new one would correct. Once the destination has confirmed an effect, nobody's word undoes it. */
export function correctable(action: Action): Resolved | undefined {
  const { resolved, effects } = action;
  if (!resolved || unresolved(action).length > 0) return undefined;
  return resolved.word === "did_not_happen" || effects.every(({ onlyOnWord }) => onlyOnWord) ? resolved : undefined;
}

const WORDS = { happened: "it happened", did_not_happen: "it did not happen" };

function changedMeanwhile(action: Action, seen: string): Ruling {
  const { attempts, resolved, state } = action;
  const [attemptsSeen, resolvedSeen] = seen.split(".").map(Number);
  const isNewWord = resolved !== undefined && resolved.seq !== resolvedSeen;
  const news = [
    isNewWord && `It has been recorded that ${WORDS[resolved.word]}.`,
    attempts.length !== attemptsSeen &&
      `The agent has tried again, so attempt ${attempts.length} needs a look of its own.`,
    `The action is now ${spaced(state)}.`,
  ];
  const refused = {
    code: "changed_meanwhile",
    message: news.filter(Boolean).join(" "),
    mover: isNewWord ? resolved : undefined,
  };
  return { events: [], key: action.key, refused };
}

function correct(action: Action, earlier: Resolved, draft: Draft<"action.resolved">): Ruling {
  const { resolution, external_reference: reference } = draft.event;
  if (resolution === earlier.word && (resolution === "did_not_happen" || reference === earlier.reference)) {
    return declined(action, "not_unknown", `It is already on record that ${WORDS[resolution]}.`);
  }
  const other = standingEffects(action).find((effect) => !effect.onlyOnWord)?.reference;
  if (resolution === "happened" && other !== undefined && reference === undefined) {
    const message = `A later attempt took effect as ${other}. Give the earlier one's reference, to tell whether it happened twice.`;
    return declined(action, "reference_needed", message);
  }
  const frees = resolution === "did_not_happen" ? earlier.attemptKeys : undefined;
  return { events: [extend(draft, { corrects_seq: earlier.seq, frees })], key: action.key };
}

export function resolve(action: Action, draft: Draft<"action.resolved">, basedOn?: string): Ruling {
  if (basedOn !== undefined && basedOn !== outcomeVersion(action)) return changedMeanwhile(action, basedOn);
  const earlier = correctable(action);
  if (earlier) return correct(action, earlier, draft);
  const open = unresolved(action);
  if (open.length === 0) {
    return declined(action, "not_unknown", `This action is ${action.state}, so there is nothing to resolve.`);
  }
  const frees = draft.event.resolution === "did_not_happen" ? open.map(({ key }) => key) : undefined;
  return { events: [extend(draft, { frees })], key: action.key };
}
