import { randomId } from "../ids";

/** A refund as Stripe's API shapes it, plus the request that made it. */
export interface FakeRefund {
  id: string;
  object: "refund";
  amount: number;
  currency: string;
  charge: string | null;
  payment_intent: string | null;
  status: "succeeded" | "pending" | "failed";
  failure_reason?: string;
  metadata: Record<string, string>;
  created: number;
  request_id: string;
}

export interface Reply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export const errorReply = (status: number, type: string, message: string, headers?: Reply["headers"]): Reply => ({
  status,
  body: { error: { type, message } },
  headers,
});

/** What the provider really did. Like Stripe, it pays a repeated partial refund twice unless a key stops it. */
export class Books {
  readonly refunds: FakeRefund[] = [];
  private readonly byKey = new Map<string, { params: string; reply: Reply }>();

  constructor(private readonly honoursKeys: boolean) {}

  /** Runs `work` unless the key has a result already. Like Stripe, it saves any result but that of bad parameters. */
  once(params: URLSearchParams, key: string | undefined, work: () => Reply): Reply {
    const seen = key === undefined ? undefined : this.byKey.get(key);
    if (seen?.params === String(params)) return { ...seen.reply, headers: { "idempotent-replayed": "true" } };
    if (seen) return errorReply(400, "idempotency_error", "This key was used with other parameters.");

    const amount = Number(params.get("amount"));
    if (!params.get("charge") && !params.get("payment_intent"))
      return errorReply(400, "invalid_request_error", "Give a charge or a payment_intent.");
    if (!Number.isInteger(amount) || amount < 1) return errorReply(400, "invalid_request_error", "Invalid amount.");
    const reply = work();
    if (key !== undefined && this.honoursKeys) this.byKey.set(key, { params: String(params), reply });
    return reply;
  }

  create(params: URLSearchParams, requestId: string, status: FakeRefund["status"]): Reply {
    const tags = [...params].flatMap(([name, value]) =>
      name.startsWith("metadata[") ? [[name.slice(9, -1), value]] : [],
    );
    const refund: FakeRefund = {
      id: randomId("re"),
      object: "refund",
      amount: Number(params.get("amount")),
      currency: params.get("currency")?.toLowerCase() ?? "usd",
      charge: params.get("charge"),
      payment_intent: params.get("payment_intent"),
      status,
      ...(status === "failed" && { failure_reason: "expired_or_canceled_card" }),
      metadata: Object.fromEntries(tags),
      created: Math.floor(Date.now() / 1000),
      request_id: requestId,
    };
    this.refunds.push(refund);
    return { status: 200, body: { ...refund } };
  }

  /** Newest first, a page at a time. */
  list(query: URLSearchParams): Reply {
    const filters = (["charge", "payment_intent", "request_id"] as const).filter((name) => query.has(name));
    const matches = this.refunds
      .filter((refund) => filters.every((name) => refund[name] === query.get(name)))
      .reverse();
    const start = matches.findIndex(({ id }) => id === query.get("starting_after")) + 1;
    const end = start + Math.min(Number(query.get("limit") ?? 10), 100);
    const page = {
      object: "list",
      url: "/v1/refunds",
      data: matches.slice(start, end),
      has_more: end < matches.length,
    };
    return { status: 200, body: page };
  }

  retrieve(id: string): Reply {
    const refund = this.refunds.find((one) => one.id === id);
    return refund ? { status: 200, body: refund } : errorReply(404, "invalid_request_error", `No such refund: ${id}`);
  }
}
