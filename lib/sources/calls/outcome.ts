import { isPlainRefusal, resultOfError } from "@/lib/domain/results";
import type { Json, JsonObject, Result } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { FRAMEWORKS } from "../frameworks/index";
import { hasOnly, jsonTextOf } from "../values";
import { openResult } from "./open";

export interface Outcome {
  result: Result;
  /** What the tool returned. The catalogue's `output` rules apply to it, so a failure that is data stays here. */
  output?: Json;
  /** What was said of a failure in words. */
  error?: string;
}

/** What is known of a call besides its result. */
export interface Report {
  failed?: boolean;
  /** What else was said of the failure, such as an exception's type and message. */
  causes?: readonly string[];
  /**
   * The gate will act on the outcome, and a rejection frees a retry. Any exception looks like an error, even one
   * after the effect, so only a plain refusal counts as a rejection.
   */
  gated?: boolean;
}

const ERROR_TEXTS = FRAMEWORKS.flatMap((framework) => framework.errorText ?? []);
const REFUSAL_TEXTS = FRAMEWORKS.flatMap((framework) => framework.refusalText ?? []);
const STARTS_AS_ERROR =
  /^\s*(?:Error(?!s\b)|(?:error|ERROR|[\w.]{0,80}(?:Error|Exception))[:(]|Traceback \(most recent call last\))/;
const RATE_LIMIT = /rate[\s_-]?limit|too many requests|^429\b/i;
/** These say that a call failed, and nothing of how. */
const NAMES_NO_CAUSE = /^\s*(?:tool_error|_OTHER|error|exception)?[\s:.]*$/i;
/** A stack's frames are no cause, though they name things like `listOnTimeout`. JavaScript's, then Python's. */
const FRAMES = /^ +at .*|^ +File ".*(?:\n {4}.*)*/gm;
const NO_CAUSE = "It failed, and no cause was recorded.";

const isFilled = (value: Json | undefined): boolean =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);

const saysFailure = (body: JsonObject): boolean =>
  isFilled(body.error) ||
  body.isError === true ||
  body.success === false ||
  body.ok === false ||
  body.status === "error" ||
  (isFilled(body.errors) && !isFilled(body.data) && hasOnly(body, ["errors", "data", "message", "extensions"]));

const saysSuccess = (body: JsonObject): boolean =>
  body.success === true || body.ok === true || body.status === "succeeded" || body.status === "success";

function readsAsFailure(value: Json | undefined): boolean {
  if (isJsonObject(value)) return saysFailure(value);
  if (typeof value !== "string") return false;
  return STARTS_AS_ERROR.test(value) || [...ERROR_TEXTS, ...REFUSAL_TEXTS].some((stock) => stock.test(value));
}

/** A span says the same in its status, its exception and its result. */
const withoutRepeats = (texts: readonly string[]): string[] =>
  [...new Set(texts)].filter((text, _, all) => text && !all.some((other) => other !== text && other.includes(text)));

function resultOfFailure(said: readonly string[], gated: boolean): Result {
  if (said.some((text) => REFUSAL_TEXTS.some((stock) => stock.test(text)))) return "rejected";
  const causes = said
    .map((text) => ERROR_TEXTS.reduce((rest, stock) => rest.replace(stock, ""), text.replace(FRAMES, "")))
    .filter((cause) => !NAMES_NO_CAUSE.test(cause));
  // An error that gives no cause does not show that nothing happened.
  if (causes.length === 0 || causes.some((cause) => resultOfError(cause) === "timeout_unknown")) {
    return "timeout_unknown";
  }
  if (gated) return causes.some(isPlainRefusal) ? "rejected" : "timeout_unknown";
  return causes.some((cause) => RATE_LIMIT.test(cause)) ? "rate_limited" : "rejected";
}

/**
 * Opens a tool's result, from a span, a transcript or an MCP server, and reads what became of the call.
 * The server then applies the catalogue's `error_when` and `refusals`.
 */
export function outcomeOf(recorded: Json | undefined, { failed, causes = [], gated = false }: Report = {}): Outcome {
  const opened = openResult(recorded);
  const { value } = opened;
  const isFlagged = failed || opened.failed;
  // A lone `result` that holds words is left closed, since catalogues read it there, but it is still heard.
  const body = isJsonObject(value) && hasOnly(value, ["result"]) ? value.result : value;
  if (!isFlagged && !readsAsFailure(body)) return { result: "succeeded", output: value };

  const words = withoutRepeats(typeof value === "string" ? [...causes, value] : causes);
  const output = typeof value === "string" ? undefined : (value ?? undefined);
  const error = words.join(": ") || (output === undefined ? NO_CAUSE : undefined);
  if (isJsonObject(body) && saysSuccess(body)) return { result: "timeout_unknown", output, error };
  const data = output === undefined ? [] : [typeof body === "string" ? body : jsonTextOf(output)];
  return { result: resultOfFailure([...causes, ...words, ...data], gated), output, error };
}
