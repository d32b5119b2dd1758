import { isDeepStrictEqual } from "node:util";
import { type CallToolResult, ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { resultOfError } from "@/lib/domain/results";
import { textOf } from "@/sdk/src/adapters/turn";
import type { Json } from "@/sdk/src/contract";
import { isJsonObject, parseStructure } from "@/sdk/src/json";
import type { Outcome } from "@/sdk/src/outcome";
import type { Verdict } from "@/sdk/src/verdict";
import { RpcError } from "./upstream";

/** The transport has already rounded such a number, so it is not the one that was sent. */
export function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === "number") return Number.isInteger(value) && !Number.isSafeInteger(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsRoundedInteger);
}

/** The structured result as servers repeat it in the text, where its long integers have all their digits. */
function exactCopy({ structuredContent, content }: Record<string, unknown>): Json | undefined {
  const text = holdsRoundedInteger(structuredContent) ? textOf(content) : "";
  const copy = parseStructure(text);
  return copy && isDeepStrictEqual(JSON.parse(text), structuredContent) ? copy : undefined;
}

/** What the catalogue's expressions see as `output`: the structured result, or else the text, parsed if it is JSON. */
export function outputOf(result: Record<string, unknown>): Json {
  if (result.structuredContent !== undefined) return exactCopy(result) ?? (result.structuredContent as Json);
  const text = textOf(result.content);
  return text.trim() === "null" ? null : (parseStructure(text) ?? text);
}

const PLAIN_REFUSAL =
  /input validation|invalid (?:argument|param|input|amount)|not found|no such|does not exist|not (?:allowed|permitted|eligible)|denied|forbidden|unauthori[sz]ed|insufficient|declined|exceeds/i;

/** Servers turn any exception into `isError`, even one after the effect. So only a plain refusal counts as one. */
export function verdictOfResult(result: Record<string, unknown>, isRead: boolean): Verdict {
  if (result.resultType === "input_required") return { result: "timeout_unknown", error: "The result is not final." };
  if (!result.isError) return { result: "succeeded" };
  const error = textOf(result.content);
  return { result: isRead || PLAIN_REFUSAL.test(error) ? resultOfError(error) : "timeout_unknown", error };
}

const NEVER_RAN: readonly number[] = [ErrorCode.InvalidRequest, ErrorCode.MethodNotFound, ErrorCode.InvalidParams];

export function verdictOfError(error: unknown): Verdict | undefined {
  // The official server also gives InvalidParams for a result that fails its checks, after the tool has run.
  const refused =
    error instanceof RpcError && NEVER_RAN.includes(error.reply.code) && !/result|output/i.test(error.message);
  return refused ? { result: "rejected" } : undefined;
}

const textPart = (text: string) => ({ type: "text" as const, text });

export const errorResult = (text: string): CallToolResult => ({ content: [textPart(text)], isError: true });

/** The server's own result where there is one to give, with the gate's word added when it has something to say. */
export function resultOf(outcome: Outcome<Json>, own: CallToolResult | undefined): CallToolResult {
  const { status, action_id } = outcome;
  const replayed = status === "done" && outcome.replayed;
  const _meta = { ...own?._meta, "deedbook/outcome": { status, action_id, replayed } };
  const notice = textPart(`Deedbook: ${status}. ${outcome.message}`);
  if (status !== "done") return { content: [notice], isError: true, _meta };
  if (own && !replayed) return { ...own, ...(outcome.edits && { content: [...(own.content ?? []), notice] }), _meta };

  const { output } = outcome;
  const stored = textPart(typeof output === "string" ? output : JSON.stringify(output));
  return { content: [stored, notice], ...(isJsonObject(output) && { structuredContent: output }), _meta };
}
