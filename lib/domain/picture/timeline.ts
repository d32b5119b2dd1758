import { isRead } from "../action";
import { formatMoney } from "../money";
import type { Deed, Dossier } from "../story/record";
import { type Break, makeScale, type Span } from "../story/scale";
import { type Mood, noteStep, type Phase, type Step, stepsOf } from "../story/steps";
import { clipped, formatDuration } from "../words";
import { effectId, effectsOf } from "./effects";
import type { Lane } from "./picture";

export type Track = "message" | "approval" | "attempt" | "effect";

/** Something on the time axis. `left` and `width` are percentages of it. */
export interface Mark {
  track: Track;
  shape: "dot" | "ring" | "wait" | "bar" | "read" | "stop" | "diamond";
  mood: Mood;
  left: number;
  width: number;
  /** How many things fall on this spot. */
  count: number;
  /** How long a bar ran, or what an effect came to, if there is room to say it. */
  label?: string;
  /** What it is, for a pointer that rests on it. */
  title: string;
  /** The step of the picture that it belongs to. */
  step?: string;
}

export interface Timeline {
  marks: Mark[];
  breaks: Break[];
  /** Null when no time was recorded at all. */
  startsAt: string | null;
  totalMs: number;
}

type Timed = Pick<Mark, "track" | "shape" | "mood" | "step" | "label" | "title"> & { span: Span };

/** Things nearer to each other than this, in percent, would be drawn on top of each other. */
const GRAIN = 0.5;
const MOST_MARKS = 600;
/** How much of the axis a label takes. */
const LABEL_ROOM = 7;

/** Effects are drawn from the action itself, where each is one however many events speak of it. */
const PLACES: Partial<Record<Phase, Pick<Mark, "track" | "shape">>> = {
  intent: { track: "approval", shape: "ring" },
  decision: { track: "approval", shape: "dot" },
  attempt: { track: "attempt", shape: "bar" },
  check: { track: "attempt", shape: "ring" },
  receipt: { track: "message", shape: "ring" },
  message: { track: "message", shape: "dot" },
  handoff: { track: "message", shape: "ring" },
};

function timedOf({ phase, at, until, mood, text }: Step, openUntil: number, step?: string): Timed[] {
  const place = PLACES[phase];
  if (at === null || !place) return [];
  const from = Date.parse(at);
  const moment: Timed = { ...place, mood, step, title: clipped(text, 120), span: { from, to: from } };
  if (until === undefined) return [phase === "attempt" ? { ...moment, shape: "stop" } : moment];
  const to = Math.max(from, until === null ? openUntil : Date.parse(until));
  if (mood !== "waiting")
    return [{ ...moment, span: { from, to, wait: until === null ? "with no report" : undefined } }];
  return [{ ...moment, shape: "wait", span: { from, to, wait: "waiting for approval" } }];
}

function timedIn(deed: Deed, dossier: Dossier, lane: Lane | undefined, now: number): Timed[] {
  const { action } = deed;
  // A step that never closed must not look as if it still ran, once its action has moved on.
  const openUntil = action.state === "started" || action.state === "awaiting_approval" ? now : 0;
  const steps = stepsOf(deed, dossier).flatMap((step) =>
    timedOf(step, openUntil, lane?.steps.find(({ seqs }) => seqs.includes(step.seqs[0] ?? -1))?.id),
  );
  if (isRead(action)) return steps.flatMap((one) => (one.shape === "bar" ? { ...one, shape: "read" } : []));
  const effects = (action.timed ? effectsOf(deed, dossier) : []).flatMap(({ effect, isRepeat }): Timed[] => {
    const drawn = lane?.steps.find(({ id }) => id === effectId(deed, effect));
    const at = (time: string, look: Pick<Timed, "shape" | "mood" | "title" | "label">): Timed => {
      // A statement may give only the day.
      const from = Math.max(Date.parse(time), Date.parse(action.at));
      return { track: "effect", ...look, step: drawn?.id, span: { from, to: from } };
    };
    const name = effect.reference ?? "An effect";
    const mood = isRepeat || (effect.standing && drawn?.mood === "fault") ? "fault" : "plain";
    const title = `${name} ${effect.learnedLater ? "was learned of" : "was reported"}`;
    const made = at(effect.at, { shape: "diamond", mood, title, label: effect.amount && formatMoney(effect.amount) });
    const undone = { shape: "stop", mood: "fault", title: `${name} was reversed` } as const;
    return effect.reversedAt ? [made, at(effect.reversedAt, undone)] : [made];
  });
  return [...steps, ...effects];
}

/** Of those on one spot, the one that is drawn. */
const weightOf = ({ mood, step }: Pick<Mark, "mood" | "step">): number =>
  (mood === "fault" ? 4 : mood === "doubt" ? 2 : 0) + Number(step !== undefined);

const rounded = (percent: number): number => Math.round(percent * 100) / 100;

/** The first mark on each spot stands for the rest. Spots grow until few enough are left. */
function merged(all: Mark[], grain = GRAIN): Mark[] {
  const spots = new Map<string, Mark>();
  for (const mark of all) {
    const spot = [mark.track, mark.shape, Math.round(mark.left / grain), Math.round(mark.width / grain)].join();
    const first = spots.get(spot);
    spots.set(spot, first ? { ...first, count: first.count + 1 } : mark);
  }
  return spots.size > MOST_MARKS ? merged(all, 2 * grain) : [...spots.values()];
}

/** An effect's label stands to its left, so it goes if another effect or the edge is there. */
function withRoom(mark: Mark, all: Mark[]): Mark {
  if (mark.track !== "effect") return mark;
  const isInTheWay = (other: Mark): boolean =>
    other !== mark && other.track === "effect" && other.left <= mark.left && other.left > mark.left - LABEL_ROOM;
  if (mark.left < LABEL_ROOM || all.some(isInTheWay)) return { ...mark, label: undefined };
  return mark.count > 1 ? { ...mark, label: `${mark.count} at once` } : mark;
}

/** The whole trace on one axis, in numbers. What is still open runs until `now`. */
export function timelineOf(dossier: Dossier, lanes: readonly Lane[], now: number): Timeline {
  const timed = [
    ...dossier.notes.flatMap((note) => {
      const step = noteStep(note, dossier);
      return step ? timedOf(step, now) : [];
    }),
    ...dossier.deeds.flatMap((deed) =>
      timedIn(
        deed,
        dossier,
        lanes.find(({ id }) => id === deed.id),
        now,
      ),
    ),
  ];
  const { x, breaks, totalMs } = makeScale(timed.map(({ span }) => span));
  const marks = merged(
    timed
      .toSorted((a, b) => weightOf(b) - weightOf(a))
      .map(({ span, ...rest }): Mark => {
        const [left, width] = [rounded(x(span.from)), rounded(x(span.to) - x(span.from))];
        const ran = rest.shape === "bar" && !span.wait && width >= LABEL_ROOM;
        return { ...rest, left, width, count: 1, label: ran ? formatDuration(span.to - span.from) : rest.label };
      }),
  );
  const start = timed.reduce((least, { span }) => Math.min(least, span.from), Infinity);
  return {
    // The gravest are drawn last, and so on top.
    marks: marks.map((mark) => withRoom(mark, marks)).reverse(),
    breaks,
    startsAt: timed.length > 0 ? new Date(start).toISOString() : null,
    totalMs,
  };
}
