import type { IncomingMessage, ServerResponse } from "node:http";
import { sql } from "@/db/client";

const READY_WITHIN_MS = 2000;

function reply(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(JSON.stringify(body));
}

async function readiness(response: ServerResponse): Promise<void> {
  try {
    await sql()`select 1`.signal(AbortSignal.timeout(READY_WITHIN_MS));
    reply(response, 200, { status: "ready" });
  } catch {
    reply(response, 503, { status: "database_unreachable" });
  }
}

/** Returns whether the request was one of the probes. */
export function answerProbe(request: IncomingMessage, response: ServerResponse): boolean {
  if (request.url === "/livez") reply(response, 200, { status: "alive" });
  else if (request.url === "/healthz") void readiness(response);
  else return false;
  return true;
}
