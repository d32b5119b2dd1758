import { formatDuration } from "../words";

/** Times are in milliseconds. A span with no length is a moment. */
export interface Span {
  from: number;
  to: number;
  /** Nothing runs during it, so it may be collapsed. It names what was waited for. */
  wait?: string;
}

/** A collapsed stretch. `left` and `width` are percentages of the axis. */
export interface Break {
  left: number;
  width: number;
  ms: number;
  wait?: string;
}

export interface Scale {
  /** Where a time falls, from 0 to 100. */
  x(time: number): number;
  breaks: Break[];
  totalMs: number;
}

const LEAST_IDLE_MS = 20_000;
const MOST_BREAKS = 8;
const BREAK_WIDTH = 5;

/** The longest stretches in which nothing ran and nothing happened, in order. */
function idleStretches(spans: readonly Span[]): Span[] {
  const moments = ({ from, to }: Span): Span[] => [from, to].map((time) => ({ from: time, to: time }));
  const busy = spans.flatMap((span) => (span.wait ? moments(span) : [span])).sort((a, b) => a.from - b.from);
  const idle: Span[] = [];
  let reached = busy[0]?.from ?? 0;
  for (const { from, to } of busy) {
    if (from - reached >= LEAST_IDLE_MS) idle.push({ from: reached, to: from });
    reached = Math.max(reached, to);
  }
  return idle
    .sort((a, b) => b.to - b.from - (a.to - a.from))
    .slice(0, MOST_BREAKS)
    .sort((a, b) => a.from - b.from)
    .map((gap) => ({
      ...gap,
      wait: spans.find(({ from, to, wait }) => wait && from <= gap.from && to >= gap.to)?.wait,
    }));
}

/** An axis on which idle time collapses to short breaks, so that a 40 ms call shows beside a 3 h wait. */
export function makeScale(spans: readonly Span[]): Scale {
  const start = spans.reduce((least, { from }) => Math.min(least, from), Infinity);
  const end = spans.reduce((most, { to }) => Math.max(most, to), -Infinity);
  const totalMs = Math.max(0, end - start);
  const gaps = idleStretches(spans);
  const busyMs = gaps.reduce((left, { from, to }) => left - (to - from), totalMs);
  const width = busyMs > 0 ? BREAK_WIDTH : 100 / gaps.length;
  const perMs = busyMs > 0 ? (100 - gaps.length * width) / busyMs : 0;

  function x(time: number): number {
    if (totalMs === 0) return 0;
    let [place, since] = [0, start];
    for (const { from, to } of gaps) {
      if (time <= from) break;
      place += (from - since) * perMs + width * Math.min(1, (time - from) / (to - from));
      since = Math.min(time, to);
    }
    return Math.min(100, Math.max(0, place + (time - since) * perMs));
  }
  return { x, totalMs, breaks: gaps.map(({ from, to, wait }) => ({ left: x(from), width, ms: to - from, wait })) };
}

export interface Label {
  text: string;
  left: number;
  width: number;
}

/**
 * Centres a label over each break, longest first, and shortens or drops one that would run into another. `letters`
 * is how many fit along the axis.
 */
export function labelsOf(breaks: readonly Break[], letters: number): Label[] {
  const labels: Label[] = [];
  const isFree = ({ left, width }: Label): boolean =>
    width <= 100 && labels.every((other) => left >= other.left + other.width || left + width <= other.left);
  for (const { left, width, ms, wait } of breaks.toSorted((a, b) => b.ms - a.ms)) {
    const choices = [`${formatDuration(ms)} ${wait ?? "idle"}`, formatDuration(ms)].map((text): Label => {
      const length = ((text.length + 2) * 100) / letters;
      return { text, width: length, left: Math.min(100 - length, Math.max(0, left + width / 2 - length / 2)) };
    });
    const label = choices.find(isFree);
    if (label) labels.push(label);
  }
  return labels;
}
