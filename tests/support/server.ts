import { afterAll } from "vitest";
import { listen } from "@/cli/serve/http";

export { runCli, until } from "./processes";

const started = [];

afterAll(async () => {
  for (const { server } of started) server.close().closeAllConnections();
});

/** Serves the HTTP API, without pages or jobs, on a free port. Call it after `openTestInstall`. */
export async function startApi() {
  const http = await listen("127.0.0.1", 0);
  started.push(http);
  const url = `http://127.0.0.1:${http.server.address().port}`;

  /** Calls a path under /api/v1 with a key or a token. */
  async function call(bearer: string | undefined, method: string, path: string, body?: unknown) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { "content-type": "application/json", ...(bearer && { authorization: `Bearer ${bearer}` }) },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }

  return {
    url,
    call,
    get: (bearer: string | undefined, path: string) => call(bearer, "GET", path),
    post: (bearer: string | undefined, path: string, body: unknown = {}) => call(bearer, "POST", path, body),
  };
}
