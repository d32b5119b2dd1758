import { isDeepStrictEqual } from "node:util";
import { ProtocolErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { resultOfError } from "@/lib/domain/results";
import { textOf } from "@/sdk/src/adapters/turn";
import type { Json } from "@/sdk/src/contract";
import { parseStructure } from "@/sdk/src/json";
import { ToolError, type Verdict, verdictOfHttp } from "@/sdk/src/verdict";
import { isFinal, type Result, RpcError } from "./protocol";
import { TaskFailed, TaskLeft } from "./tasks";

/** The transport has already rounded such a number, so it is not the one that was sent. */
export function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === "number") return Number.isInteger(value) && !Number.isSafeInteger(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsRoundedInteger);
}

/** The structured result as servers repeat it in the text, where its long integers have all their digits. */
function exactCopy({ structuredContent, content }: Result): Json | undefined {
  const text = holdsRoundedInteger(structuredContent) ? textOf(content) : "";
  const copy = parseStructure(text);
  return copy && isDeepStrictEqual(JSON.parse(text), structuredContent) ? copy : undefined;
}

/** What the catalogue's expressions see as `output`: the structured result, or else the text, parsed if it is JSON. */
export function outputOf(result: Result): Json {
  if (result.structuredContent !== undefined) return exactCopy(result) ?? (result.structuredContent as Json);
  const text = textOf(result.content);
  return text.trim() === "null" ? null : (parseStructure(text) ?? text);
}

const PLAIN_REFUSAL =
  /input validation|invalid (?:argument|param|input|amount)|not found|no such|does not exist|not (?:allowed|permitted|eligible)|denied|forbidden|unauthori[sz]ed|insufficient|declined|exceeds/i;

/** Servers turn any exception into an error, even one after the effect. So only a plain refusal counts as one. */
const verdictOfFailure = (error: string, isRead: boolean): Verdict => ({
  result: isRead || PLAIN_REFUSAL.test(error) ? resultOfError(error) : "timeout_unknown",
  error,
});

export function verdictOfResult(result: Result, isRead: boolean): Verdict {
  if (result.resultType === "input_required") return { result: "not_accepted", error: "The server asked for input." };
  if (!isFinal(result) || (result.task && !result.content)) {
    return { result: "timeout_unknown", error: "The server's result is not final." };
  }
  return result.isError ? verdictOfFailure(textOf(result.content), isRead) : { result: "succeeded" };
}

const HEADER_MISMATCH = -32020;
/** The client can put these right and send the same call again. */
const NOT_PROCESSED: readonly number[] = [
  ProtocolErrorCode.UrlElicitationRequired,
  ProtocolErrorCode.MissingRequiredClientCapability,
  ProtocolErrorCode.UnsupportedProtocolVersion,
  HEADER_MISMATCH,
];
const MALFORMED: readonly number[] = [
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
];

export function verdictOfError(error: unknown, isRead: boolean): Verdict | undefined {
  if (error instanceof ToolError) return error.verdict;
  if (error instanceof TaskLeft) return { result: "pending" };
  if (error instanceof TaskFailed) return verdictOfFailure(error.message, isRead);
  if (error instanceof SdkHttpError) return { ...verdictOfHttp(error.status), error: undefined };
  if (!(error instanceof RpcError)) return undefined;
  if (NOT_PROCESSED.includes(error.reply.code)) return { result: "not_accepted" };
  // The official server also gives InvalidParams for a result that fails its checks, after the tool has run.
  return MALFORMED.includes(error.reply.code) && !/result|output/i.test(error.message)
    ? { result: "rejected" }
    : undefined;
}
