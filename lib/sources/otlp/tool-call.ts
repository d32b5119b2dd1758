import type { Json } from "@/sdk/src/contract";
import { openArguments } from "../calls/open";
import { type Outcome, outcomeOf } from "../calls/outcome";
import type { RecordedCall, SpanReader } from "../frameworks/framework";
import { FRAMEWORKS } from "../frameworks/index";
import { firstFrom, idIn } from "../values";
import { isWithheld, type Span } from "./span";

export interface ToolCall extends Pick<RecordedCall, "tool" | "callId" | "input" | "gap"> {
  layer: string;
  outcome: Outcome;
}

const READERS = FRAMEWORKS.flatMap(({ spans }) => spans ?? []);
const LAYERS = READERS.flatMap((reader) => reader.layerOf ?? []);
const AMENDMENTS = READERS.flatMap((reader) => reader.amend ?? []);
const NO_CALLS = READERS.flatMap((reader) => reader.isNoCall ?? []);

/** One span often mixes conventions, so each fact is looked for under every framework's names. */
const namesOf = (fact: keyof NonNullable<SpanReader["attributes"]>): string[] =>
  READERS.flatMap(({ attributes }) => attributes?.[fact] ?? []);
const NAMES = {
  tool: namesOf("tool"),
  callId: namesOf("callId"),
  input: namesOf("input"),
  output: namesOf("output"),
  cause: namesOf("cause"),
};

function first({ attributes }: Span, names: readonly string[]): Json | undefined {
  for (const name of names) {
    const value = attributes.get(name);
    if (value !== undefined && value !== null && !isWithheld(value)) return value;
  }
  return undefined;
}

export const layerOf = (span: Span): string | undefined => firstFrom(LAYERS, span);

const recordedIn = (span: Span): RecordedCall => ({
  tool: idIn(first(span, NAMES.tool)) ?? span.name.replace(/^(?:execute_tool|tools\/call) /, ""),
  callId: idIn(first(span, NAMES.callId)),
  input: first(span, NAMES.input),
  output: first(span, NAMES.output),
  failed: span.failed || Boolean(span.attributes.get("error.type")),
  causes: [...NAMES.cause.map((name) => idIn(span.attributes.get(name))), span.statusMessage].filter(
    (cause) => cause !== undefined,
  ),
});

/** The call that a span records, if it records one that ran. `trace` holds the spans that came with it. */
export function toolCallOf(span: Span, trace: ReadonlyMap<string, Span>): ToolCall | undefined {
  const layer = layerOf(span);
  if (!layer) return undefined;
  const call = recordedIn(span);
  for (const amend of AMENDMENTS) Object.assign(call, amend(call, span, trace));
  if (NO_CALLS.some((isNoCall) => isNoCall(call, span))) return undefined;
  const { tool, callId, gap, failed, causes } = call;
  // An exception that the tool handled is no cause of anything.
  const outcome = outcomeOf(call.output, { failed, causes: failed ? causes : [] });
  return { layer, tool, callId, gap, input: openArguments(call.input), outcome };
}
