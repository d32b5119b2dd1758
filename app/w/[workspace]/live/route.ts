import { setTimeout as sleep } from "node:timers/promises";
import { admittedCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { readPulse } from "@/lib/server/features/home/pulse";
import type { Caller } from "@/lib/server/platform/caller";
import { onAppend } from "@/lib/server/platform/live";
import { stopping } from "@/lib/server/platform/stopping";

const LEAST_GAP_MS = 200;
/** The browser then connects again, which checks its session afresh and keeps proxies from timing out. */
const LIFETIME_MS = 50_000;

async function* pulses(caller: Caller, closed: AbortSignal): AsyncGenerator<string> {
  let changed = true;
  let ended = false;
  let wake = (): void => {};
  const end = (): void => {
    ended = true;
    wake();
  };
  const stopListening = onAppend(caller.workspace, () => {
    changed = true;
    wake();
  });
  const lifetime = setTimeout(end, LIFETIME_MS).unref();
  for (const signal of [closed, stopping()]) signal.addEventListener("abort", end);
  try {
    while (!ended) {
      if (changed) {
        changed = false;
        yield `data: ${JSON.stringify(await readPulse(caller))}\n\n`;
        await sleep(LEAST_GAP_MS);
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    yield "event: renew\ndata:\n\n";
  } finally {
    stopListening();
    clearTimeout(lifetime);
    stopping().removeEventListener("abort", end);
  }
}

/** Server-sent events for `useLive`. */
export async function GET(request: Request): Promise<Response> {
  const caller = await admittedCaller().catch(errorResponse);
  if (caller instanceof Response) return caller;
  const source = pulses(caller, request.signal);
  const body = new ReadableStream<string>({
    async pull(stream) {
      const { done, value } = await source.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => void source.return(undefined),
  });
  return new Response(body.pipeThrough(new TextEncoderStream()), {
    headers: {
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}
