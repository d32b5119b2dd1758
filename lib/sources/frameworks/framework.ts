import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Span } from "../otlp/span";
import type { Step } from "../transcripts/steps";

/** All that is known of one framework. Each member is optional, and gives nothing for what is not its own. */
export interface Framework {
  /**
   * Frameworks run inside each other, so these two are tried on every call. They must only match a shape that no
   * tool would use for its own data. A plainer wrapper is opened in `spans` or `transcripts`, where its owner is known.
   */
  openArguments?(wrapper: JsonObject): Json | undefined;
  openResult?(wrapper: JsonObject): Opened | undefined;
  /** Text that it gives the model in place of a tool's exception. What follows the match, if anything, is the cause. */
  errorText?: RegExp;
  /** Text that it gives the model in place of a call that it did not let run. */
  refusalText?: RegExp;
  spans?: SpanReader;
  transcripts?: TranscriptReader;
}

/** What was inside a result's wrapper, and whether the wrapper says that the call failed. */
export interface Opened {
  value: Json | undefined;
  failed?: boolean;
}

/** A call as its span records it, with its wrappers still on. */
export interface RecordedCall {
  tool: string;
  callId?: string;
  input?: Json;
  output?: Json;
  failed: boolean;
  causes: string[];
  /** Why the call is stored only in part. */
  gap?: string;
}

export interface SpanReader {
  /** Names who wrote the span, if it is a tool span. One call has at most one span from each such layer. */
  layerOf?(span: Span): string | undefined;
  /** The attributes that hold each fact. The first one present wins. */
  attributes?: Partial<Record<"tool" | "callId" | "input" | "output" | "cause", string[]>>;
  /** An attribute that its other spans have too, which shows that they are known to be no calls. */
  kindAttribute?: string;
  /** The agent that the span stands for. */
  agentOf?(span: Span): string | undefined;
  /** Whether it only looks like a call: it is a pause, a summary, or the agent's answer. */
  isNoCall?(call: RecordedCall, span: Span): boolean;
  /** What the attributes alone get wrong. `trace` holds the spans that came with this one. */
  amend?(call: RecordedCall, span: Span, trace: ReadonlyMap<string, Span>): Partial<RecordedCall> | undefined;
}

export interface TranscriptReader {
  /** An item of the conversation, as a message with a `role`. */
  asMessage?(item: JsonObject): JsonObject | undefined;
  /** An item that is no message, such as a call that stands by itself. */
  itemSteps?(item: JsonObject): Step[] | undefined;
  /** One part of a message. An empty list means that it is understood, and not stored. */
  partSteps?(part: JsonObject): Step[] | undefined;
}
