import { isRead } from "../action";
import type { Envelope } from "../envelope";
import { compareEvents } from "../order";
import { type ActionLine, loneLineOf } from "../story/line";
import { mentioned } from "../story/phrases";
import type { Deed, Dossier } from "../story/record";
import { noteStep, type Step, stepsOf } from "../story/steps";
import { backgroundText, recordedBy, referencesOf } from "../story/story";
import { formatCount } from "../words";
import type { Sentence } from "./figure";
import type { Lane } from "./picture";

/** A message, a handoff, or a step of an action that is drawn. */
export interface SentenceLine extends Sentence, Pick<Step, "phase" | "mood"> {
  /** The number of its action in the picture. */
  lane?: number;
  /** The step of the picture that it belongs to. */
  step?: string;
}

/** An action that is not drawn has one line, which leads to its picture. */
export interface ActionRow extends ActionLine {
  at: Sentence["at"];
  read: boolean;
}

export type Line = SentenceLine | ActionRow;

/** A correction in another trace has no line of its own here, so it gets one after the action that it corrects. */
const correctionSteps = ({ action }: Deed, dossier: Dossier): Step[] =>
  (dossier.corrections.get(action.key) ?? [])
    .filter(({ id }) => !dossier.deeds.some((deed) => deed.id === id))
    .map((correction) => ({
      phase: "effect",
      mood: "plain",
      text: `A correction followed: ${mentioned(correction)}.`,
      source: correction.source,
      seqs: [correction.seq],
      at: correction.at,
      see: correction.id,
    }));

const MOST_STEPS = 200;

/** An action that looped keeps its first and last steps. */
function shortened(steps: Step[]): Step[] {
  const half = MOST_STEPS / 2;
  const [first, ...others] = steps.slice(half, -half);
  if (!first || others.length === 0) return steps;
  const text = `${formatCount(others.length + 1)} more steps are left out here. An export of the trace holds them all.`;
  const gap: Step = { phase: "note", mood: "plain", text, source: first.source, seqs: first.seqs, at: first.at };
  return [...steps.slice(0, half), gap, ...steps.slice(-half)];
}

const LEAST_REPEATS = 3;

/** The same sentence many times over, as when an agent loops on a refusal, is said once with its count. */
function withoutRepeats(steps: Step[]): Step[] {
  const runs: Step[][] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    if (run?.[0]?.text === step.text) run.push(step);
    else runs.push([step]);
  }
  return runs.flatMap((run) => {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last || run.length < LEAST_REPEATS) return run;
    const text = `${first.text} That happened ${formatCount(run.length)} times in a row.`;
    return { ...first, text, seqs: [...first.seqs, ...last.seqs] };
  });
}

/** An action's steps, as the page tells them. */
export const toldSteps = (deed: Deed, dossier: Dossier): Step[] => withoutRepeats(stepsOf(deed, dossier));

const toLine = ({ phase, mood, text, at, source, seqs, see }: Step): SentenceLine => ({
  phase,
  mood,
  text,
  at,
  source,
  seqs,
  see,
});

type Dated = [when: Envelope, line: Line];

function linesOfLane(deed: Deed, dossier: Dossier, lane: Lane): Dated[] {
  const envelopes = new Map(deed.events.map(({ envelope }) => [envelope.seq, envelope]));
  const last = deed.events.at(-1)?.envelope as Envelope;
  const known = referencesOf(deed.action);
  const recorder = recordedBy(deed, dossier);
  const background = recorder ? [recorder] : backgroundText(deed, dossier);
  return shortened([...toldSteps(deed, dossier), ...correctionSteps(deed, dossier)]).map((step, index) => {
    const [seq = -1] = step.seqs;
    const text = index === 0 ? [step.text, ...background].join(" ") : step.text;
    const drawn = lane.steps.find(({ seqs }) => seqs.includes(seq));
    const references = known.filter((reference) => text.includes(reference));
    return [envelopes.get(seq) ?? last, { ...toLine(step), text, references, lane: lane.number, step: drawn?.id }];
  });
}

/** The trace in sentences, each said once, in the order in which things happened. */
export function linesOf(dossier: Dossier, lanes: readonly Lane[]): Line[] {
  const notes = dossier.notes.flatMap((note): Dated[] => {
    const step = noteStep(note, dossier);
    return step ? [[note.envelope, toLine(step)]] : [];
  });
  const actions = dossier.deeds.flatMap((deed): Dated[] => {
    const lane = lanes.find(({ id }) => id === deed.id);
    if (lane) return linesOfLane(deed, dossier, lane);
    const { action, events } = deed;
    const row = { ...loneLineOf(deed, dossier), at: action.timed ? action.at : null, read: isRead(action) };
    return [[events[0]?.envelope as Envelope, row]];
  });
  return [...notes, ...actions].sort(([a], [b]) => compareEvents(a, b)).map(([, line]) => line);
}
