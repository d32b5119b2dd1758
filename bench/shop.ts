import type { ReportedEvent } from "@/sdk/src/contract";
import { Random } from "./random";

export const CATALOGUE = {
  tools: [
    {
      tool: "payments",
      operation: "create_refund",
      kind: "refund",
      review_mode: "pre_approval",
      consequence: "Refund {amount} to payment {input.payment_id}",
      target: "input.payment_id",
      lookup: ["input.order_id"],
      reference: "output.id",
      amount: { minor: "input.amount", currency: "input.currency" },
      fields: { "input.requested_at": "volatile" },
      rules: [{ id: "small-refunds", when: "input.amount <= 2000", then: "allow" }],
      idempotent_for_s: 86_400,
    },
    {
      tool: "mail",
      operation: "send",
      kind: "email",
      review_mode: "sample",
      target: "input.to",
      consequence: 'Send "{input.subject}"',
    },
    {
      tool: "wallet",
      operation: "issue_credit",
      kind: "credit",
      review_mode: "sample",
      amount: { minor: "input.amount", currency: "input.currency" },
    },
    { tool: "orders", operation: "get", kind: "read", review_mode: "sample", target: "input.order_id" },
    // The tools of the OTLP load.
    { tool: "get_order", kind: "read", review_mode: "sample", target: "input.order_id" },
    { tool: "find_customer", kind: "read", review_mode: "sample", customer: "output.id" },
    { tool: "send_email", kind: "email", review_mode: "sample", target: "input.to" },
    { tool: "update_ticket", kind: "ticket_change", review_mode: "sample", target: "input.ticket_id" },
    {
      tool: "create_refund",
      kind: "refund",
      review_mode: "sample",
      target: "input.charge",
      reference: "output.id",
      amount: { minor: "input.amount", currency: "input.currency" },
    },
  ],
};

/** Earlier words are drawn far more often, as in real text. */
export const WORDS =
  `order refund the my please was not received and it thanks charged twice for delivery late broken item
  return card payment still waiting yesterday parcel lamp shoes jacket wrong size colour missing cancel address invoice
  discount voucher courier warehouse replacement damaged packaging tracking number café €20 subscription gift exchange`.split(
    /\s+/,
  );

export function sentence(random: Random, words: number): string {
  return Array.from({ length: words }, () => WORDS[Math.floor(random.upTo(1) ** 2 * WORDS.length)]).join(" ");
}

export const emailOf = (customer: number): string => `customer${customer}@example.com`;

/** What a conversation can be found by. */
export interface Landmark {
  conversation: string;
  trace: string;
  order: string;
  email: string;
  customer: string;
}

type Told = Omit<ReportedEvent, "event_id" | "occurred_at">;

function* refund(random: Random, order: string, common: Partial<Told>): Generator<Told> {
  const action = { ...common, action_id: `act_${random.hex(16)}`, job_id: `job_${random.hex(12)}` };
  const call = { ...action, tool: "payments", operation: "create_refund" };
  const amount = 500 + random.int(12_000);
  const input = {
    payment_id: `pay_${random.hex(20)}`,
    order_id: order,
    amount,
    currency: random.odds(0.8) ? "USD" : "EUR",
  };
  yield { ...call, event_type: "action.proposed", input, interpretation: sentence(random, 22) };
  const approver = { id: `staff-${random.int(12)}`, role: "approver" };
  if (random.odds(0.04)) {
    yield { ...action, event_type: "approval.denied", approver, reason: sentence(random, 20) };
    const credit = { tool: "wallet", operation: "issue_credit", action_id: `act_${random.hex(16)}`, input };
    if (random.odds(0.05)) yield { ...common, ...credit, event_type: "tool.attempt.finished", result: "succeeded" };
    return;
  }
  yield {
    ...action,
    event_type: "approval.granted",
    approver,
    policy_rule: "refunds-need-approval",
    reason: sentence(random, 12),
  };
  if (random.odds(0.002)) yield { ...action, event_type: "approval.expired" };

  const attempt = { ...call, attempt_id: "att_1", destination: "https://payments.example.com/v1/refunds" };
  if (random.odds(0.7)) attempt.idempotency_key = `key_${random.hex(24)}`;
  const paid = (): Partial<Told> => ({ output: { id: `re_${random.hex(24)}`, status: "succeeded", ...input } });
  const changed = random.odds(0.002) ? { ...input, amount: amount + 100 } : undefined;
  yield { ...attempt, event_type: "tool.attempt.started", timeout_ms: 10_000, input: changed };
  if (random.odds(0.02)) {
    yield { ...attempt, event_type: "tool.attempt.finished", result: "timeout_unknown", error: "No answer in 10 s" };
    if (random.odds(0.1)) return;
    if (random.odds(0.2)) yield { ...attempt, ...paid(), event_type: "effect.confirmed" };
    attempt.attempt_id = "att_2";
  }
  yield { ...attempt, ...paid(), event_type: "tool.attempt.finished", result: "succeeded", http_status: 200 };
}

function* conversation(random: Random, landmarks: Landmark[]): Generator<Told> {
  const customer = random.int(50_000);
  const mark = {
    conversation: `conv_${random.hex(16)}`,
    trace: random.hex(32),
    order: `W${1_000_000 + random.int(9_000_000)}`,
    email: emailOf(customer),
    customer: `cus_${customer}`,
  };
  const agent = {
    id: random.pick(["billing", "returns", "support"]),
    version: `3.${random.int(4)}.0`,
    model: "model-4",
  };
  const common = { conversation_id: mark.conversation, trace_id: mark.trace, customer_id: mark.customer, agent };
  const call = (tool: string, operation: string, input: Told["input"], output: Told["output"]): Told => ({
    ...common,
    ...{ event_type: "tool.attempt.finished", action_id: `act_${random.hex(16)}`, tool, operation, input },
    ...(random.odds(0.02)
      ? { result: "timeout_unknown", error: "503 Service Unavailable" }
      : { result: "succeeded", output }),
  });

  yield {
    ...common,
    event_type: "message.recorded",
    role: "customer",
    text: `#${mark.order}: ${sentence(random, 45)}`,
  };
  const items = Array.from({ length: 1 + random.int(3) }, () => ({
    sku: `SKU-${random.int(9999)}`,
    name: sentence(random, 3),
    price: random.int(9000),
  }));
  const read = call("orders", "get", { order_id: mark.order }, { status: "delivered", email: mark.email, items });
  if (read.output && random.odds(0.02)) landmarks.push(mark);
  yield read;
  if (random.odds(0.75)) yield* refund(random, mark.order, common);
  if (random.odds(0.2))
    yield call(
      "mail",
      "send",
      { to: mark.email, subject: `About ${mark.order}`, body: sentence(random, 30) },
      { queued: true },
    );
  yield { ...common, event_type: "message.recorded", role: "agent", text: sentence(random, 45) };
}

const QUARTER_MS = 90 * 86_400_000;

/** A support agent's events, about 600 bytes each, without end. The first `planned` span the last 90 days. */
export function* shopEvents(seed: number, planned: number, landmarks: Landmark[] = []): Generator<ReportedEvent> {
  const random = new Random(seed);
  const start = Date.now() - QUARTER_MS;
  for (let count = 0; ; ) {
    let at = start + (count / planned) * QUARTER_MS;
    for (const event of conversation(random, landmarks)) {
      at += 200 + random.int(4000);
      yield { event_id: `ev_${seed}_${count++}`, occurred_at: new Date(at).toISOString(), ...event };
    }
  }
}

export function take<T>(source: Iterator<T>, count: number): T[] {
  return Array.from({ length: count }, () => source.next().value as T);
}
