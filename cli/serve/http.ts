import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createApi } from "@/lib/api/app";
import { config } from "@/lib/server/platform/config";
import { logger } from "@/lib/server/platform/logger";
import { SetupError } from "@/lib/setup-error";
import { answerProbe, PROBE_PATH } from "./probes";

/** Next serves under a thousand requests a second, so these paths are answered ahead of it. */
const API_PATH = /^\/(api\/v1|otlp|webhooks)(\/|$)/;

/** How long the requests under way may take to finish, once the server is stopping. */
const DRAIN_MS = 20_000;

export interface Http {
  server: Server;
  /** Stops accepting, and resolves once what was accepted has been answered. */
  drain(): Promise<void>;
}

/** Logs and metrics get this, since a path can hold an id, an e-mail address or a sign-in link. */
function areaOf(method: string | undefined, path: string): string {
  if (!API_PATH.test(path)) return "page";
  if (method === "GET") return "read";
  if (path.startsWith("/api/v1/actions")) return "gate";
  return path === "/api/v1/events" || !path.startsWith("/api/") ? "ingest" : "other";
}

/** Next answers 500 to a path that does not decode, so a `%` that was typed bare is taken as itself. */
function decodable(url: string, path: string): string {
  try {
    decodeURIComponent(path);
    return url;
  } catch {
    return path.replaceAll("%", "%25") + url.slice(path.length);
  }
}

export async function listen(host: string, port: number, pages?: RequestListener): Promise<Http> {
  const api = getRequestListener(createApi().fetch);
  const metrics = config().metricsToken ? new (await import("@/lib/server/runtime/metrics")).Metrics() : undefined;
  const observed = metrics || logger.isLevelEnabled("debug");

  function observe({ method }: IncomingMessage, response: ServerResponse, path: string): void {
    const began = performance.now();
    response.once("finish", () => {
      const [area, status, ms] = [areaOf(method, path), response.statusCode, performance.now() - began];
      metrics?.observe(area, status, ms / 1000);
      logger.debug({ method, area, status, ms: Math.round(ms) }, "request");
    });
  }

  function route(request: IncomingMessage, response: ServerResponse): unknown {
    const [path = ""] = (request.url ?? "").split("?", 1);
    if (PROBE_PATH.test(path)) return answerProbe(path, request, response, metrics);
    if (observed) observe(request, response, path);
    if (!pages || API_PATH.test(path)) return api(request, response);
    request.url = decodable(request.url ?? "", path);
    return pages(request, response);
  }

  // Longer than a load balancer's usual minute, so that it never reuses a connection just as we close it.
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    // Without this, a busy client would keep its connection, and a stopping server, alive.
    if (!server.listening) response.setHeader("connection", "close");
    route(request, response);
  });
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "it is in use" : error.code;
    throw new SetupError(`Cannot listen on ${host}:${port} (${cause}). Set PORT or HOST to another.`);
  });

  async function drain(): Promise<void> {
    const closed = once(server.close(), "close");
    const sweep = setInterval(() => server.closeIdleConnections(), 20);
    const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
  }

  return { server, drain };
}
