import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { AppNode } from "../support/node";

const GATE_CLIENTS = 6;
const BULK_CLIENTS = 2;
export const BATCH = 100;
/** Keeps a long soak's database within a few gigabytes. */
const BULK_PAUSE_MS = 100;

const RACERS = 4;
/** Of the credits that race for one customer, the limit lets this many through. */
export const CREDITS_A_CUSTOMER = 2;
export const CREDIT_LIMIT = {
  id: "credits",
  kinds: ["credit"],
  per: ["customer"],
  within_s: 86_400,
  max_amount: { USD: CREDITS_A_CUSTOMER * 500 },
  then: "deny",
};

export const refund = (id: string, amount: number) => ({
  action_id: id,
  tool: "payments",
  operation: "create_refund",
  input: { payment_id: `pay_${id}`, order_id: id, amount, currency: "USD" },
});

export async function call(node: AppNode, bearer: string, path: string, body?: object) {
  const response = await fetch(`${node.url}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  return { status: response.status, body: await response.json() };
}

/** Clients that behave as real ones should, and remember all that they were told. */
export class Load {
  /** The batches that were acknowledged, and so were never sent again. */
  readonly batches: string[] = [];
  /** Each proposed action's granted attempts, and whether its finish was acknowledged. */
  readonly actions = new Map<string, { granted: string[]; finished: boolean }>();
  /** How many credits were granted to each customer whose workers raced. */
  readonly credits = new Map<string, number>();
  /** Answers that no fault excuses. */
  readonly surprises: string[] = [];
  retries = 0;
  /** When the latest request that each node acknowledged was sent. */
  private readonly acknowledged = new Map<AppNode, number>();
  private running = true;
  private turn = 0;
  private readonly clients: Promise<void>[];

  constructor(
    private readonly nodes: AppNode[],
    private readonly key: string,
  ) {
    const repeat = async (name: string, work: (id: string) => Promise<void>) => {
      for (let n = 0; this.running; n++) await work(`${name}-${n}`);
    };
    this.clients = [
      ...Array.from({ length: GATE_CLIENTS }, (_, n) => repeat(`gate${n}`, (id) => this.act(id))),
      repeat("customer", (id) => this.raceForLimit(id)),
      ...Array.from({ length: BULK_CLIENTS }, (_, n) => repeat(`bulk${n}`, (id) => this.record(id))),
    ];
  }

  /** Whether every node has acknowledged a write that was sent after `time`. */
  flowsSince(time: number) {
    return this.nodes.every((node) => this.acknowledged.get(node) > time);
  }

  async stop() {
    this.running = false;
    await Promise.all(this.clients);
  }

  /** Sends the same request, to one node after another, until one of them answers it. */
  private async send(path: string, body: object, expected = [200]) {
    for (;;) {
      const node = this.nodes[this.turn++ % this.nodes.length];
      const sentAt = Date.now();
      const reply = await call(node, this.key, path, body).catch((error) => {
        if (error.name === "TimeoutError") this.surprises.push(`${path}: ${node.url} never answered`);
      });
      if (reply && reply.status !== 503) {
        if (expected.includes(reply.status)) this.acknowledged.set(node, sentAt);
        else this.surprises.push(`${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
        return reply;
      }
      this.retries++;
      await sleep(50);
    }
  }

  /** Two workers race to run one action. */
  private async act(id: string) {
    const request = refund(id, 1000);
    if ((await this.send("/actions", request)).status !== 200) return;
    const known = { granted: [], finished: false };
    this.actions.set(id, known);
    const work = async (attempt: string) => {
      const begin = { input: request.input, attempt_id: attempt, timeout_ms: 900_000 };
      if ((await this.send(`/actions/${id}/attempts`, begin, [200, 409])).status !== 200) return;
      known.granted.push(attempt);
      const finish = { result: "succeeded", external_reference: `rf_${attempt}` };
      known.finished = (await this.send(`/actions/${id}/attempts/${attempt}/finish`, finish)).status === 200;
    };
    await Promise.all([work(randomUUID()), work(randomUUID())]);
  }

  /** Each credit fits when it is proposed. They then begin at once, on every node, and only some can fit. */
  private async raceForLimit(customer_id: string) {
    const requests = Array.from({ length: RACERS }, (_, n) => ({
      ...{ action_id: `${customer_id}.${n}`, tool: "wallet", operation: "issue_credit", customer_id },
      input: { account: `${customer_id}.${n}`, amount: 500, currency: "USD" },
    }));
    for (const request of requests) await this.send("/actions", request);
    const granted = await Promise.all(
      requests.map(async ({ action_id, input }) => {
        const begin = { input, attempt_id: randomUUID(), timeout_ms: 900_000 };
        return (await this.send(`/actions/${action_id}/attempts`, begin, [200, 409])).status === 200;
      }),
    );
    this.credits.set(customer_id, granted.filter(Boolean).length);
  }

  private async record(id: string) {
    const events = Array.from({ length: BATCH }, (_, n) => ({
      event_id: `${id}/${n}`,
      event_type: "message.recorded",
      conversation_id: `${id}/${n % 10}`,
      role: "customer",
      text: `Where is order ${n}? Write to customer${n}@example.com.`,
    }));
    const { body } = await this.send("/events", { events });
    if (body.accepted + body.duplicates === BATCH) this.batches.push(id);
    else this.surprises.push(`batch ${id}: ${JSON.stringify(body)}`);
    await sleep(BULK_PAUSE_MS);
  }
}
