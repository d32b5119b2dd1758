import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { type Step, said } from "../transcripts/steps";
import { hasOnly, idIn } from "../values";
import type { Framework } from "./framework";

// Python's SDK writes the same keys in snake_case, and null for each that a part does not use.

const CODE_TOOL = "code_execution";

/** A response must be an object, so a result is put under `output`, as Google advises, or under `result`. */
function resultOf(response: Json | undefined): Json | undefined {
  const isWrapper = isJsonObject(response) && (hasOnly(response, ["output"]) || hasOnly(response, ["result"]));
  return isWrapper ? (response.output ?? response.result ?? response) : response;
}

function partSteps(part: JsonObject): Step[] | undefined {
  const call = part.functionCall ?? part.function_call;
  if (isJsonObject(call)) return [{ kind: "call", callId: idIn(call.id), tool: idIn(call.name), input: call.args }];
  const reply = part.functionResponse ?? part.function_response;
  if (isJsonObject(reply)) {
    return [{ kind: "reply", callId: idIn(reply.id), tool: idIn(reply.name), content: resultOf(reply.response) }];
  }
  const code = part.executableCode ?? part.executable_code;
  if (isJsonObject(code)) return [{ kind: "call", tool: CODE_TOOL, input: code }];
  const ran = part.codeExecutionResult ?? part.code_execution_result;
  if (isJsonObject(ran))
    return [{ kind: "reply", tool: CODE_TOOL, content: ran, isError: ran.outcome !== "OUTCOME_OK" }];
  if (part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data)
    return part.type ? undefined : said("[file]");
  return part.thought || hasOnly(part, ["thoughtSignature", "thought_signature"]) ? [] : undefined;
}

export const gemini: Framework = {
  transcripts: {
    asMessage(item) {
      if (item.role === "model") return { ...item, role: "assistant" };
      return !item.role && Array.isArray(item.parts) ? { ...item, role: "user" } : undefined;
    },
    partSteps,
  },
};
