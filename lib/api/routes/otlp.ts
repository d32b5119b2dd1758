import { recordSpans } from "@/lib/server/features/import/spans";
import { noteUnread } from "@/lib/server/features/import/unread";
import { authorize } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { readRequest } from "@/lib/sources/otlp/otlp";
import { decodeRequest, encodeReply } from "@/lib/sources/otlp/protobuf";
import { ignoredSpan } from "@/lib/sources/otlp/strangers";
import { type Unread, Unreadable } from "@/lib/sources/values";
import { payerOf } from "../admission";
import { bytesOf, jsonOf } from "../body";
import { type Api, type ApiContext, callerOf, json, publicError } from "../http";

const PROTOBUF = "application/x-protobuf";

const mediaTypeOf = (context: ApiContext): string | undefined =>
  context.env.incoming.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();

async function receive(context: ApiContext): Promise<object> {
  const caller = await callerOf(context);
  authorize(caller, "events:record");
  const mediaType = mediaTypeOf(context);
  if (mediaType !== PROTOBUF && mediaType !== "application/json") {
    throw new Refusal(415, "unsupported_media_type", `Send Content-Type: ${PROTOBUF} or application/json.`);
  }
  const { incoming } = context.env;
  const payer = payerOf(caller, "other");
  const { spans, problems } = readRequest(
    mediaType === PROTOBUF ? decodeRequest(await bytesOf(incoming, payer)) : await jsonOf(incoming, payer),
  );
  const reply = await recordSpans(caller, spans);
  const rejected = [...problems.map((message) => ({ code: "invalid_record", message })), ...reply.rejected];
  const unread: Unread[] = [...rejected, ...reply.ignored.map(ignoredSpan)];
  await noteUnread(caller, "otlp", unread);
  const [first] = unread;
  if (!first) return {};
  const spanId = problems.length === 0 && spans[reply.rejected[0]?.index ?? -1]?.spanId;
  const errorMessage = [spanId && `Span ${spanId}:`, first.message, first.example && `Its shape: ${first.example}`];
  // With no span rejected, the message is a warning.
  return { partialSuccess: { rejectedSpans: rejected.length, errorMessage: errorMessage.filter(Boolean).join(" ") } };
}

/** OTLP is answered in the encoding that it came in. */
function answer(context: ApiContext, status: number, body: object, headers: Record<string, string> = {}): Response {
  if (mediaTypeOf(context) !== PROTOBUF) return json(body, status, headers);
  const bytes = Buffer.from(encodeReply(status === 200 ? "Response" : "Status", body));
  return new Response(bytes, { status, headers: { "content-type": PROTOBUF, ...headers } });
}

export function register(api: Api): void {
  api.post("/otlp/v1/traces", async (context) => {
    try {
      return answer(context, 200, await receive(context));
    } catch (error) {
      const { status, message } = publicError(error instanceof Unreadable ? invalid(error.message) : error);
      // An exporter sends its spans again after a 503, but drops them after a 500.
      if (status >= 500) return answer(context, 503, { message }, { "retry-after": "1" });
      return answer(context, status, { message }, status === 401 ? { "www-authenticate": "Bearer" } : {});
    }
  });
}
