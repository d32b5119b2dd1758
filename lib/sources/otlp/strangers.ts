import { exampleOf } from "../example";
import { FRAMEWORKS } from "../frameworks/index";
import type { Unread } from "../values";
import type { Trace } from "./events";
import type { Span } from "./span";
import { layerOf } from "./tool-call";

// Most spans are no tool calls, and that is no fault. These are the ones that might be.

const KIND_ATTRIBUTES = FRAMEWORKS.flatMap(({ spans }) => spans?.kindAttribute ?? []);
const NAMED_AS_TOOL = /^(?:execute_tool|tool[_.]?(?:call|use)?)(?:$|[\s:.])|\.tool$/i;
const TOOL_NAME_KEY = /^\D*(?:tool|function_call)[._]?name$/i;
const KIND_KEY = /(?:type|kind)$/i;
const TOOL_KIND = /^tool(?:[_-]?(?:call|use))?$/i;
/** What OpenTelemetry's other conventions describe. */
const ORDINARY_KEY =
  /^(?:gen_ai|llm|http|url|db|rpc|messaging|net|network|server|faas|graphql|dns|fs|next|express|code)\./;

const isOfKnownKind = (span: Span): boolean =>
  KIND_ATTRIBUTES.some((name) => span.attributes.has(name)) || layerOf(span) !== undefined;

function looksLikeTool({ name, attributes }: Span): boolean {
  for (const [key, value] of attributes) {
    if (TOOL_NAME_KEY.test(key) || (typeof value === "string" && TOOL_KIND.test(value) && KIND_KEY.test(key)))
      return true;
  }
  return NAMED_AS_TOOL.test(name);
}

/** It has attributes, and none is of a known convention. */
export const isStranger = (span: Span): boolean =>
  span.attributes.size > 0 &&
  !isOfKnownKind(span) &&
  ![...span.attributes.keys()].some((key) => ORDINARY_KEY.test(key));

export const unreadSpan = (span: Span, message: string): Unread => ({
  code: "not_understood",
  message,
  example: exampleOf(Object.fromEntries(span.attributes)),
});

export const ignoredSpan = (span: Span): Unread =>
  unreadSpan(span, "This span follows no convention that Deedbook knows, and was ignored.");

const UNKNOWN_CALL = "This span looks like a tool call, but follows no convention that Deedbook knows.";

/** The calls that are missing from a trace's events, whole or in part. */
export function unreadCallsOf({ spans, toolSpans }: Trace): [Span, Unread][] {
  const calls = new Set(toolSpans.map(({ spanId }) => spanId));
  const parents = new Set(toolSpans.map(({ parentId }) => parentId));
  const unread: [Span, Unread][] = [];
  for (const span of spans.values()) {
    // An application's own span around a call, or inside it, is the same call.
    const isRead = calls.has(span.spanId) || parents.has(span.spanId) || calls.has(span.parentId ?? span.spanId);
    if (!isRead && !isOfKnownKind(span) && looksLikeTool(span)) unread.push([span, unreadSpan(span, UNKNOWN_CALL)]);
  }
  for (const { span, call } of toolSpans) if (call.gap) unread.push([span, unreadSpan(span, call.gap)]);
  return unread;
}
