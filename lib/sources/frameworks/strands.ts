import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Span } from "../otlp/span";
import { objectsIn, payloadIn } from "../values";
import { resultOfBlocks } from "./bedrock";
import type { Framework } from "./framework";

const isStrands = ({ attributes }: Span): boolean =>
  (attributes.get("gen_ai.system") ?? attributes.get("gen_ai.provider.name")) === "strands-agents";

const statusOf = ({ attributes }: Span): Json | undefined =>
  attributes.get("gen_ai.tool.status") ?? attributes.get("tool.status");

function firstPartOf({ attributes }: Span, name: string): JsonObject | undefined {
  const [message] = objectsIn(payloadIn(attributes.get(name)));
  return objectsIn(message?.parts)[0];
}

export const strands: Framework = {
  spans: {
    // A call that is interrupted for approval ends well, and only lacks a status.
    isNoCall: ({ failed, output }, span) => isStrands(span) && !failed && output === undefined && !statusOf(span),
    // Arguments and results are in the span's events: `content` and `message`, or messages in the latest convention.
    amend(call, span) {
      if (!isStrands(span)) return undefined;
      const output =
        call.output ?? span.attributes.get("message") ?? firstPartOf(span, "gen_ai.output.messages")?.response;
      return {
        input: call.input ?? span.attributes.get("content") ?? firstPartOf(span, "gen_ai.input.messages")?.arguments,
        output: resultOfBlocks(payloadIn(output)),
        failed: call.failed || statusOf(span) === "error",
      };
    },
  },
};
