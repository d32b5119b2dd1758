import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import type { Outcome } from "@/sdk/src/outcome";
import type { Result } from "./protocol";

const textPart = (text: string) => ({ type: "text", text });

export const errorResult = (text: string): Result => ({ content: [textPart(text)], isError: true });

const UNFIT =
  "The call succeeded. It is flagged as an error only because its recorded result, given here, does not fit the " +
  "tool's output schema. Do not make it again.";

/**
 * A result made from the log. Masking may have spoilt it for the tool's output schema, and clients throw away a
 * success that does not fit. So it then goes as an error, whose text they pass on.
 */
export function storedResult(output: Json, fits: ((value: Json) => boolean) | undefined): Result {
  const text = typeof output === "string" ? output : JSON.stringify(output);
  const content = [textPart(text)];
  if (!fits) return { content, ...(isJsonObject(output) && { structuredContent: output }) };
  // The log holds the output without the wrapper that some servers put around it.
  const structuredContent = [output, { result: output }, { result: text }, { content: text }].find(fits);
  if (structuredContent !== undefined) return { content, structuredContent };
  return { content: [textPart(UNFIT), ...content], isError: true };
}

/** The server's own result where there is one to give, with the gate's word added when it has something to say. */
export function answerOf(outcome: Outcome<Json>, own: Result | undefined): Result {
  const { status, action_id } = outcome;
  const replayed = status === "done" && outcome.replayed;
  const _meta = { ...own?._meta, "deedbook/outcome": { status, action_id, replayed } };
  const content = [
    ...(Array.isArray(own?.content) ? own.content : []),
    textPart(`Deedbook: ${status}. ${outcome.message}`),
  ];
  if (status !== "done") return { content, isError: true, _meta };
  return { ...own, ...((replayed || outcome.edits) && { content }), _meta };
}
