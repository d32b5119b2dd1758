import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createApi } from "@/lib/api/app";
import { SetupError } from "@/lib/setup-error";
import { answerProbe } from "./probes";

/** Next serves under a thousand requests a second, so these paths are answered ahead of it. */
const API_PATH = /^\/(api\/v1|otlp|webhooks)(\/|\?|$)/;

/** How long requests under way may take to finish. Those still open then are waiting, not working. */
const DRAIN_MS = 10_000;

export interface Http {
  server: Server;
  /** Stops accepting, and resolves once what was accepted has been answered. */
  drain(): Promise<void>;
}

export async function listen(host: string, port: number, pages?: RequestListener): Promise<Http> {
  const api = getRequestListener(createApi().fetch);

  function route(request: IncomingMessage, response: ServerResponse): void {
    if (answerProbe(request, response)) return;
    if (pages && !API_PATH.test(request.url ?? "")) pages(request, response);
    else void api(request, response);
  }

  // Longer than a load balancer's usual minute, so that it never reuses a connection just as we close it.
  const server = createServer({ keepAliveTimeout: 65_000 }, route);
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
