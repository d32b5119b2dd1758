import type { Json } from "@/sdk/src/contract";
import { parseStructure } from "@/sdk/src/json";
import type { Redacted } from "@/sdk/src/redact/index";
import type { Fact, Tool } from "./catalogue";
import type { Key } from "./envelope";
import { compareText } from "./order";
import { toolName } from "./words";

/** A call of the same conversation (without one, the same trace), as its executor reported it. */
export interface EarlierCall {
  /** The event that holds its result. */
  seq: number;
  tool: string;
  operation?: string;
  kind?: string;
  targetKey?: string;
  /** `maybe`: its outcome is unknown or pending, or it took effect with no result on record. */
  state: "succeeded" | "running" | "maybe" | "nothing";
  /** When it ended, if a time was recorded. */
  at?: string;
  position?: number;
  output?: Redacted;
  /** Erasure or retention has taken its output. */
  gone?: boolean;
}

/** What the record says under one name. */
export interface PickedFact {
  /** `unknown`: the record cannot say, so that a rule that needs it asks a person. */
  status: "found" | "none" | "unknown";
  /** The events that it came from. */
  seqs: number[];
  output?: Redacted;
  /** Choosing it took a value that a trial may not see. */
  peeked: boolean;
}

export type PickedFacts = ReadonlyMap<string, PickedFact>;

/** How many results of its tools are tried for one fact. If it could lie further back, it is unknown. */
export const MOST_RESULTS = 200;
const MOST_STEPS = 200_000;

type Placed = Pick<EarlierCall, "at" | "position" | "seq"> & Partial<Pick<EarlierCall, "state">>;

/** Oldest first. Calls with no time come first, by position, and one that still runs may take effect last of all. */
export const compareCalls = (a: Placed, b: Placed): number =>
  Number(a.state === "running") - Number(b.state === "running") ||
  compareText(a.at ?? "", b.at ?? "") ||
  (a.position ?? 0) - (b.position ?? 0) ||
  a.seq - b.seq;

/** A name covers one operation (`orders.get`), or all of a tool's (`orders`). */
export const isSourceOf = ({ from }: Pick<Fact, "from">, call: { tool: string; operation?: string }): boolean =>
  from.includes(call.tool) || (call.operation !== undefined && from.includes(toolName(call)));

const NOTHING: Redacted = { whole: null, shown: null };
const parsed = new WeakMap<Redacted, Redacted>();

/** Many tools answer with JSON as text. */
function outputOf({ output = NOTHING }: EarlierCall): Redacted {
  if (typeof output.whole !== "string") return output;
  const structureOf = (value: Json): Json => (typeof value === "string" && parseStructure(value)) || value;
  const structure = parsed.get(output) ?? { whole: structureOf(output.whole), shown: structureOf(output.shown) };
  parsed.set(output, structure);
  return structure;
}

export interface Present {
  input?: Redacted;
  /** When it was proposed, if a time was recorded. */
  now?: string;
}

function pick(fact: Fact, { input, now }: Present, earlier: readonly EarlierCall[], more: boolean): PickedFact {
  const oldest =
    now === undefined || fact.max_age_s === undefined
      ? ""
      : new Date(Date.parse(now) - fact.max_age_s * 1000).toISOString();
  const changedSince = new Set<string | undefined>();
  const found: EarlierCall[] = [];
  let [tried, spent, peeked] = [0, 0, false];

  function holds(call: EarlierCall): boolean {
    if (!fact.test) return true;
    const outcome = fact.test.run({ input, output: call.gone ? undefined : outputOf(call) });
    spent += outcome.failure?.kind === "budget" ? MOST_STEPS : outcome.spent;
    peeked ||= outcome.peeked || outcome.failure?.kind === "hidden";
    return outcome.value === true;
  }
  function answer(isKnown: boolean): PickedFact {
    const seqs = found.map(({ seq }) => seq);
    if (!isKnown || found.some(({ gone }) => gone)) return { status: "unknown", seqs, peeked };
    const outputs = found.map(outputOf);
    const list = { whole: outputs.map(({ whole }) => whole), shown: outputs.map(({ shown }) => shown) };
    const output = fact.every ? list : outputs[0];
    return { status: output ? "found" : "none", seqs, output, peeked };
  }

  for (let place = earlier.length - 1; place >= 0; place--) {
    const call = earlier[place] as EarlierCall;
    if (call.state === "succeeded" && isSourceOf(fact, call)) {
      if (call.at !== undefined && call.at < oldest) {
        // Only calls with no time, which are never too old, can still count.
        if (earlier[0]?.at !== undefined) return answer(true);
      } else {
        if (++tried > MOST_RESULTS) return answer(false);
        const isMeant = holds(call);
        if (spent >= MOST_STEPS) return answer(false);
        if (isMeant && !changedSince.has(call.targetKey)) found.unshift(call);
        if (isMeant && !fact.every) return answer(true);
      }
    }
    if (call.kind !== "read" && call.state !== "nothing" && call.targetKey) changedSince.add(call.targetKey);
  }
  return answer(!more);
}

/**
 * A tool's facts for one call. `earlier` is in the order of `compareCalls`, without the call itself, and needs to hold
 * only the results of the facts' tools and the changes that have a target. `more` says that older ones were left out.
 */
export const pickFacts = (tool: Tool, present: Present, earlier: readonly EarlierCall[], more = false): PickedFacts =>
  new Map(tool.facts.map((fact) => [fact.name, pick(fact, present, earlier, more)]));

export interface BegunCall extends EarlierCall {
  /** When its first attempt began, in milliseconds, if a time was recorded. */
  began?: number;
}

export interface RecordedCall extends BegunCall {
  key: Key;
}

/** What a thread's calls have been, in the order of `compareCalls`. `more` says that older ones were left out. */
export interface TheRecord {
  calls: RecordedCall[];
  more: boolean;
}

/** The calls as they stood at a past moment: a result that came later is left out, and a change then under way is running. */
export function asOf(calls: readonly BegunCall[], { at, position, seq }: Placed): BegunCall[] {
  function hadEnded(call: BegunCall): boolean {
    if (at !== undefined) return call.at === undefined || call.at <= at;
    if (call.at !== undefined || position === undefined || call.position === undefined) return call.seq < seq;
    return call.position <= position;
  }
  const hadBegun = ({ began, state }: BegunCall): boolean =>
    state !== "nothing" && at !== undefined && began !== undefined && began < Date.parse(at);
  const ended = calls.filter((call) => call.state !== "running" && hadEnded(call));
  const running = calls.filter((call) => (hadEnded(call) ? call.state === "running" : hadBegun(call)));
  return [...ended, ...running.map((call): BegunCall => ({ ...call, state: "running" }))];
}
