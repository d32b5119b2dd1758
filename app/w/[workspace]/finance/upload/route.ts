import { z } from "zod";
import { currentCaller } from "@/app/session";
import type { UploadMessage } from "@/components/finance/send-statement";
import { errorResponse, publicError } from "@/lib/api/http";
import { draftFromUpload } from "@/lib/server/features/finance/uploads";
import { Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { Mapping } from "@/lib/sources/statements/mapping";

const Options = z.object({
  account: z.string().optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  timeZone: z.string().optional(),
  dateOrder: z.enum(["day-first", "month-first"]).optional(),
  decimalMark: z.enum(["point", "comma"]).optional(),
  askMapping: z.boolean().optional(),
  mapping: Mapping.optional(),
});

function optionsOf(request: Request): z.infer<typeof Options> {
  let given: unknown;
  try {
    given = JSON.parse(new URL(request.url).searchParams.get("options") ?? "{}");
  } catch {
    given = null;
  }
  return checked(Options, given);
}

/** Takes a file as the body, and answers with lines of JSON: progress, then the dry run's id or why there is none. */
export async function POST(request: Request): Promise<Response> {
  const caller = await currentCaller("finance:work");
  // No form can send this type, and no other site's script may.
  if (request.headers.get("content-type") !== "application/octet-stream") {
    return errorResponse(new Refusal(415, "unsupported_type", "Send the file as application/octet-stream."));
  }
  let isHeard = true;
  const messages = new ReadableStream<Uint8Array>({
    async start(controller) {
      const say = (message: UploadMessage): void => {
        if (isHeard) controller.enqueue(Buffer.from(`${JSON.stringify(message)}\n`));
      };
      try {
        const bytes = (request.body ?? new Blob().stream()) as unknown as AsyncIterable<Uint8Array>;
        const onProgress = (stage: string, share: number): void => say({ progress: { stage, share } });
        say({ runId: (await draftFromUpload(caller, bytes, { ...optionsOf(request), onProgress })).id });
      } catch (error) {
        const { message, extra } = publicError(error);
        say({ error: { message, ...extra } });
      }
      if (isHeard) controller.close();
    },
    cancel() {
      isHeard = false;
    },
  });
  // `no-transform` keeps compression from holding the progress back.
  return new Response(messages, {
    headers: { "content-type": "application/x-ndjson", "cache-control": "no-store, no-transform" },
  });
}
