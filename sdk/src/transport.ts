import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorReply } from "./contract";
import { DeedbookDown, DeedbookError, describeError } from "./errors";
import { parseStructure } from "./json";

export interface Connection {
  url: string;
  key: string;
  /** How long one request may take, its retries included. */
  timeoutMs: number;
  fetch: typeof fetch;
}

interface LongPoll {
  /** How long the server may hold the request on purpose. */
  waitMs: number;
  signal?: AbortSignal | undefined;
}

const RETRY_PAUSES_MS = [50, 250];

export const actionPath = (actionId: string, rest = ""): string => `/actions/${encodeURIComponent(actionId)}${rest}`;

/** The HTTP API. Every request that the SDK makes is safe to repeat, so a lost one is sent again. */
export class Transport {
  constructor(private readonly connection: Connection) {}

  get<Reply>(path: string, longPoll?: LongPoll): Promise<Reply> {
    return this.request(path, undefined, longPoll);
  }

  post<Reply>(path: string, body: object): Promise<Reply> {
    return this.request(path, JSON.stringify(body));
  }

  private async request<Reply>(path: string, body: string | undefined, longPoll?: LongPoll): Promise<Reply> {
    const timeout = AbortSignal.timeout(this.connection.timeoutMs + (longPoll?.waitMs ?? 0));
    const signal = longPoll?.signal ? AbortSignal.any([timeout, longPoll.signal]) : timeout;
    for (let tries = 0; ; tries++) {
      try {
        return await this.send(path, body, signal);
      } catch (error) {
        if (error instanceof DeedbookError) throw error;
        const pause = RETRY_PAUSES_MS[tries];
        if (pause === undefined || signal.aborted) {
          throw new DeedbookDown(`Deedbook at ${this.connection.url} is not answering: ${describeError(error)}`);
        }
        await sleep(pause);
      }
    }
  }

  private async send<Reply>(path: string, body: string | undefined, signal: AbortSignal): Promise<Reply> {
    const { url, key, fetch } = this.connection;
    const response = await fetch(`${url}/api/v1${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body,
      signal,
    });
    const { status } = response;
    const text = await response.text();
    if (response.ok) return JSON.parse(text);
    if (status >= 500 || status === 429 || status === 408) throw new Error(`HTTP ${status}`);
    const foreign = { code: "not_deedbook", message: `${url} answered HTTP ${status}. Is DEEDBOOK_URL right?` };
    throw new DeedbookError(status, (parseStructure(text) as ErrorReply | undefined)?.error ?? foreign);
  }
}
