import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { sql } from "@/db/client";
import { config } from "@/lib/server/platform/config";
import { logger } from "@/lib/server/platform/logger";
import { stopping } from "@/lib/server/platform/stopping";
import type { Metrics } from "@/lib/server/runtime/metrics";

const READY_WITHIN_MS = 2000;

function reply(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(JSON.stringify(body));
}

async function readiness(): Promise<string> {
  if (stopping().aborted) return "stopping";
  try {
    const [row] = await sql()`select pg_is_in_recovery() as standby`.signal(AbortSignal.timeout(READY_WITHIN_MS));
    return row?.standby ? "database_read_only" : "ready";
  } catch {
    return "database_unreachable";
  }
}

async function scrape(request: IncomingMessage, response: ServerResponse, metrics?: Metrics): Promise<void> {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  if (!metrics) {
    reply(response, 404, { error: { code: "not_found", message: "Set DEEDBOOK_METRICS_TOKEN to turn metrics on." } });
  } else if (timingSafeEqual(digest(request.headers.authorization ?? ""), digest(`Bearer ${config().metricsToken}`))) {
    const text = await metrics.text();
    response.writeHead(200, { "content-type": metrics.contentType }).end(text);
  } else {
    const message = "Send DEEDBOOK_METRICS_TOKEN as the bearer token.";
    reply(response, 401, { error: { code: "unauthorized", message } });
  }
}

export const PROBE_PATH: RegExp = /^\/(livez|healthz|metrics)$/;

/** `/livez` needs only the process, so that a lost database does not get it restarted. `/healthz` needs both. */
export async function answerProbe(
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
  metrics?: Metrics,
): Promise<void> {
  if (path === "/metrics") {
    return scrape(request, response, metrics).catch((err) => {
      logger.error({ err }, "could not gather the metrics");
      reply(response, 500, { error: { code: "internal", message: "The server's log has the cause." } });
    });
  }
  if (path === "/livez") return reply(response, 200, { status: "alive" });
  const status = await readiness();
  reply(response, status === "ready" ? 200 : 503, { status });
}
