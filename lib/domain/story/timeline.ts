import { isRead } from "../action";
import { formatCount } from "../words";
import { type ActionLine, interleave, isDeed, loneLineOf } from "./line";
import { mentioned } from "./phrases";
import type { Deed, Dossier } from "./record";
import { type Break, makeScale, type Scale, type Span } from "./scale";
import { noteStep, type Step, stepsOf } from "./steps";

/** A step with its place on the axis, in percent. `left` is null when its time was not recorded. */
export interface PlacedStep extends Omit<Step, "until" | "aside"> {
  left: number | null;
  width: number;
}

/** An action with its steps, or a single message or handoff. */
export interface TimelineRow {
  action?: ActionLine & { read: boolean };
  steps: PlacedStep[];
}

export interface Timeline {
  rows: TimelineRow[];
  breaks: Break[];
  /** Null when no time was recorded at all. */
  startsAt: string | null;
  totalMs: number;
}

function spanOf({ at, until, mood, aside }: Step, now: number): Span | undefined {
  if (at === null || aside) return undefined;
  const from = Date.parse(at);
  if (until === undefined) return { from, to: from };
  const to = Math.max(from, until === null ? now : Date.parse(until));
  if (mood === "waiting") return { from, to, wait: "waiting for approval" };
  return until === null ? { from, to, wait: "with no report" } : { from, to };
}

/** A correction may be in another trace, so it also gets a line under the action that it corrects. */
const correctionSteps = ({ action }: Deed, dossier: Dossier): Step[] =>
  (dossier.corrections.get(action.key) ?? []).map((correction) => ({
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

const rounded = (percent: number): number => Math.round(percent * 100) / 100;

function place({ until: _, aside: __, ...step }: Step, span: Span | undefined, { x }: Scale): PlacedStep {
  return { ...step, left: span ? rounded(x(span.from)) : null, width: span ? rounded(x(span.to) - x(span.from)) : 0 };
}

/** Numbers and sentences only; the screen just draws them. What is still open runs until `now`. */
export function layOut(dossier: Dossier, now: number): Timeline {
  const rows = interleave(dossier).flatMap(
    (entry): { action?: TimelineRow["action"]; steps: Step[]; openUntil: number }[] => {
      if (!isDeed(entry)) {
        const step = noteStep(entry, dossier);
        return step ? [{ steps: [step], openUntil: now }] : [];
      }
      const { state } = entry.action;
      return [
        {
          action: { ...loneLineOf(entry, dossier), read: isRead(entry.action) },
          steps: shortened([...stepsOf(entry, dossier), ...correctionSteps(entry, dossier)]),
          // A step that never closed must not look as if it still ran, once its action has moved on.
          openUntil: state === "started" || state === "awaiting_approval" ? now : 0,
        },
      ];
    },
  );
  const spans = rows.map(({ steps, openUntil }) => steps.map((step) => spanOf(step, openUntil)));
  const timed = spans.flat().filter((span) => span !== undefined);
  const scale = makeScale(timed);
  const start = timed.reduce((least, { from }) => Math.min(least, from), Infinity);
  return {
    rows: rows.map(({ action, steps }, row) => ({
      action,
      steps: steps.map((step, index) => place(step, spans[row]?.[index], scale)),
    })),
    breaks: scale.breaks,
    startsAt: timed.length > 0 ? new Date(start).toISOString() : null,
    totalMs: scale.totalMs,
  };
}
