import { ProtocolErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { openResult } from "@/lib/sources/calls/open";
import { outcomeOf } from "@/lib/sources/calls/outcome";
import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { toJson } from "@/sdk/src/payload";
import { ToolError, type Verdict, verdictOfHttp } from "@/sdk/src/verdict";
import { isFinal, type Result, RpcError } from "./protocol";
import { TaskFailed } from "./tasks";

/** The transport has already rounded such a number, so it is not the one that was sent. */
export function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === "number") return Number.isInteger(value) && !Number.isSafeInteger(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsRoundedInteger);
}

/** An `observed` call may be either, and is judged as a span would be. */
export type Nature = "change" | "read" | "observed";

export interface Reading {
  verdict: Verdict;
  /** What the catalogue's expressions see. */
  output: Json;
}

export function readResult(result: Result, nature: Nature): Reading {
  const unfinished = (verdict: Verdict) => ({ verdict, output: null });
  if (result.resultType === "input_required")
    return unfinished({ result: "not_accepted", error: "The server asked for input." });
  if (!isFinal(result) || (result.task && !result.content)) {
    return unfinished({ result: "timeout_unknown", error: "The server's result is not final." });
  }
  const { content = [], structuredContent, isError } = result;
  // Since 2026-07-28 a structured result need not be an object.
  const isBare = !isError && !isJsonObject(structuredContent ?? {});
  const returned = toJson(isBare ? structuredContent : { content, structuredContent, isError });
  // What a read returns is data, even a file that begins with "Error".
  if (nature === "read" && !isError)
    return { verdict: { result: "succeeded" }, output: openResult(returned).value ?? null };
  const { output = null, ...verdict } = outcomeOf(returned, { gated: nature === "change" });
  return { verdict, output };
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

export function verdictOfError(error: unknown, nature: Nature): Verdict | undefined {
  if (error instanceof ToolError) return error.verdict;
  if (error instanceof TaskFailed)
    return outcomeOf(undefined, { failed: true, causes: [error.message], gated: nature === "change" });
  if (error instanceof SdkHttpError) return { ...verdictOfHttp(error.status), error: undefined };
  if (!(error instanceof RpcError)) return undefined;
  if (NOT_PROCESSED.includes(error.reply.code)) return { result: "not_accepted" };
  // The official server also gives InvalidParams for a result that fails its checks, after the tool has run.
  return MALFORMED.includes(error.reply.code) && !/result|output/i.test(error.message)
    ? { result: "rejected" }
    : undefined;
}
