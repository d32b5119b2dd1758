import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { randomId } from "../ids";
import { Books, errorReply, type FakeRefund, type Reply } from "./books";

/** What can go wrong with one request for a refund. */
export const FAULTS = {
  timeout_after_accept: "makes the refund and never answers",
  cut_after_accept: "makes the refund and closes the connection",
  error_after_accept: "makes the refund and answers 500",
  timeout_before_accept: "makes no refund and never answers",
  error_before_accept: "makes no refund and answers 503",
  rate_limit: "answers 429 with Retry-After",
  business_rejection: "answers 200 with a refund whose status is failed",
  pending: "answers 200 with a refund whose status is pending",
  secret_in_error: "answers 400 with the caller's API key in the message",
} as const;
export type Fault = keyof typeof FAULTS;

export interface ProviderOptions {
  /** False makes a provider that ignores `Idempotency-Key`, so that only the gate prevents a second refund. */
  honoursKeys?: boolean;
}

const SILENCE = Symbol("silence");
const CUT = Symbol("cut");

/** A payment provider on a loopback port. It speaks the refunds part of Stripe's API, and fails on request. */
export class FakeProvider {
  apiKey: string = randomId("sk_test");
  /** How many requests for a refund have arrived, whatever came of them. */
  requests = 0;
  /** While set, a new request for a refund gets this error, which its key then keeps. */
  refusal: { status: number; message: string } | undefined;
  /** While true, reading refunds answers 503. */
  lookupsFail = false;
  /** Awaited after a request has had its effect and before it is answered: a slow provider, or a look in mid-call. */
  beforeAnswer: (() => unknown) | undefined;
  private readonly faults: Fault[] = [];
  private readonly books: Books;
  private readonly server: Server;

  private constructor({ honoursKeys = true }: ProviderOptions) {
    this.books = new Books(honoursKeys);
    this.server = createServer((request, response) => this.serve(request, response).catch(() => response.destroy()));
  }

  static async start(options: ProviderOptions = {}): Promise<FakeProvider> {
    const provider = new FakeProvider(options);
    await once(provider.server.listen(0, "127.0.0.1"), "listening");
    return provider;
  }

  /** The second argument of `new Stripe(provider.apiKey, …)`. */
  get stripeConfig(): { host: string; port: number; protocol: "http"; telemetry: false } {
    return { host: "127.0.0.1", port: (this.server.address() as AddressInfo).port, protocol: "http", telemetry: false };
  }

  get url(): string {
    return `http://127.0.0.1:${this.stripeConfig.port}`;
  }

  /** The refunds that moved money, or still may. Change a `status` here to settle a pending one. */
  get refunds(): FakeRefund[] {
    return this.books.refunds.filter(({ status }) => status !== "failed");
  }

  /** Each fault spoils one of the next requests for a refund, in order. */
  failNext(...faults: Fault[]): void {
    this.faults.push(...faults);
  }

  /** The old key answers 401 from now on. */
  rotateKey(): string {
    this.apiKey = randomId("sk_test");
    return this.apiKey;
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const requestId = request.headers["x-request-id"]?.toString() ?? randomId("req");
    const reply = this.answer(request, await text(request), requestId);
    await this.beforeAnswer?.();
    if (reply === SILENCE) return;
    if (reply === CUT) return void response.destroy();
    response.writeHead(reply.status, { "content-type": "application/json", "request-id": requestId, ...reply.headers });
    response.end(JSON.stringify(reply.body));
  }

  private answer({ method, url = "", headers }: IncomingMessage, body: string, requestId: string) {
    const { pathname, searchParams } = new URL(url, this.url);
    const [, id] = /^\/v1\/refunds(?:\/([\w-]+))?$/.exec(pathname) ?? [undefined, null];
    if (id === null) return errorReply(404, "invalid_request_error", "This provider serves only /v1/refunds.");
    if (method === "POST") this.requests++;
    if (headers.authorization !== `Bearer ${this.apiKey}`) {
      return errorReply(401, "invalid_request_error", `Invalid API Key provided: ${headers.authorization?.slice(7)}`);
    }
    if (method === "POST")
      return this.refund(new URLSearchParams(body), headers["idempotency-key"]?.toString(), requestId);
    if (this.lookupsFail) return errorReply(503, "api_error", "Refunds cannot be read just now.");
    return id ? this.books.retrieve(id) : this.books.list(searchParams);
  }

  private refund(
    params: URLSearchParams,
    key: string | undefined,
    requestId: string,
  ): Reply | typeof SILENCE | typeof CUT {
    const accept = (status: FakeRefund["status"] = "succeeded", answer?: Reply) =>
      this.books.once(params, key, () => {
        if (this.refusal) return errorReply(this.refusal.status, "invalid_request_error", this.refusal.message);
        const made = this.books.create(params, requestId, status);
        return answer ?? made;
      });
    const fault = this.faults.shift();
    switch (fault) {
      case undefined:
        return accept();
      case "timeout_after_accept":
        accept();
        return SILENCE;
      case "timeout_before_accept":
        return SILENCE;
      case "cut_after_accept":
        accept();
        return CUT;
      case "error_after_accept":
        return accept("succeeded", errorReply(500, "api_error", "Something went wrong on our end."));
      case "error_before_accept":
        return errorReply(503, "api_error", "The service is unavailable.");
      case "rate_limit":
        return errorReply(429, "rate_limit_error", "Too many requests.", { "retry-after": "1" });
      case "business_rejection":
        return accept("failed");
      case "pending":
        return accept("pending");
      case "secret_in_error":
        return errorReply(400, "invalid_request_error", `The key ${this.apiKey} may not refund this payment.`);
    }
  }
}
