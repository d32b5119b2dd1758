import type { Source } from "@/sdk/src/contract";
import type { Time } from "../envelope";
import type { FieldChange } from "../input-fields";
import type { Mood } from "../story/steps";

/** An action is drawn in this order: left to right, or on a phone downwards. */
export const COLUMNS = ["intent", "approval", "attempt", "effect"] as const;
export type Column = (typeof COLUMNS)[number];

/** Each has a shape of its own, so that none needs its colour. */
export type Glyph =
  | "intent"
  | "person"
  | "rule"
  | "waiting"
  | "expired"
  | "replaced"
  | "missing"
  | "stop"
  | "sent"
  | "unknown"
  | "failed"
  | "effect"
  | "reversed"
  | "nothing";

/** Only what stands outside is `solid`. What is not known is `dashed`, and what did not happen is `bare`. */
export type Body = "box" | "solid" | "dashed" | "bare";

export interface Particular {
  label: string;
  value: string;
  as?: "id" | "time" | "field";
}

/** One step of the picture, before it has a place. */
export interface Figure {
  /** Made from a place in the log, so an address that names it still works when the trace has grown. */
  id: string;
  glyph: Glyph;
  body: Body;
  mood: Mood;
  label: string;
  note?: string;
  /** What is wrong with it, in two or three words. */
  alarm?: string;
  /** The initials of each approver, and null for each who is still needed. */
  seals?: (string | null)[];
  /** How many steps it stands for, if several. */
  count?: number;
  /** The events behind it. */
  seqs: number[];
  /** What its detail says besides those events' sentences. */
  says?: string[];
  particulars?: Particular[];
  /** How its input differs from the one that was approved. */
  changes?: FieldChange[];
}

/** How a step follows from the one before. A `faint` link leads to nothing, a `broken` one is a changed hash, and a `stop` ends in a bar. */
export interface Tie {
  line: "solid" | "faint" | "dashed" | "broken" | "stop";
  mood: Mood;
  /** `check`: it was learned afterwards. `alarm`: it went on although it should not have. */
  mark?: "check" | "alarm";
}

export interface Tied {
  figure: Figure;
  tie?: Tie;
}

/** An attempt or a refusal, with what came of it. */
export interface Branch extends Tied {
  outcomes: Tied[];
  /** It led to an effect that another branch draws, as a retry under the same idempotency key does. */
  joins?: { id: string; tie: Tie };
}

export interface Sentence {
  text: string;
  at: Time | null;
  source: Source;
  seqs: number[];
  see?: string;
  /** The outside references in its text. */
  references?: string[];
}

export const SOLID: Tie = { line: "solid", mood: "plain" };
export const FAINT: Tie = { line: "faint", mood: "plain" };
export const DASHED: Tie = { line: "dashed", mood: "doubt" };

/** Those that have a value. */
export const particulars = (
  ...all: [label: string, value: string | number | undefined, as?: Particular["as"]][]
): Particular[] => all.flatMap(([label, value, as]) => (value === undefined ? [] : { label, value: `${value}`, as }));
