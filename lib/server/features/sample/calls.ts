import type { JsonObject, ReportedEvent } from "@/sdk/src/contract";
import type { Call, Visit } from "./visit";

export function refund({ order }: Visit, amount = order.product.price, reason = "faulty"): Call {
  const { id, customer, product } = order;
  return {
    tool: "payments",
    operation: "create_refund",
    input: { payment_id: `pay_${id}`, order_id: id, amount, currency: customer.currency, reason },
    interpretation: `Refund the ${product.name} on order ${id} to the original payment method.`,
  };
}

/** The provider's id for an order's first refund, or for a later one. */
export const refundId = ({ order }: Visit, earlier = 0): string => `rf_${Number(order.id) - 2071 + earlier}`;

export function credit({ order: { id, customer } }: Visit, amount: number): Call {
  const input = { account: `wallet_${customer.id}`, order_id: id, amount, currency: customer.currency };
  return { tool: "wallet", operation: "issue_credit", input, interpretation: "Offer store credit as an apology." };
}

export function cancel({ order: { id, customer, product } }: Visit): Call {
  const input = { order_id: id, total: product.price, currency: customer.currency };
  return { tool: "orders", operation: "cancel", input, interpretation: `Cancel order ${id} before it ships.` };
}

export const mail = ({ order }: Visit, subject: string, content: JsonObject): Call => ({
  tool: "mail",
  operation: "send",
  input: { to: order.customer.email, order_id: order.id, subject, ...content },
});

export const succeeded = (id: string) =>
  ({ result: "succeeded", http_status: 200, output: { id, status: "succeeded" } }) as const;

export const TIMED_OUT = { result: "timeout_unknown", error: "No reply within 10 s" } as const;

type Ending = Pick<ReportedEvent, "result" | "output" | "error" | "http_status">;

/** A call that is only reported, with one event for each of its attempts. */
export function reportCall(visit: Visit, { tool, operation, input }: Call, ...endings: Ending[]): void {
  const action = { ...visit.context, action_id: visit.newId("act"), tool, operation, input };
  for (const [index, ending] of endings.entries()) {
    const duration_ms = ending.result === "timeout_unknown" ? 10_000 : visit.dice.between(40, 420);
    visit.wait(1 + duration_ms / 1000);
    visit.report({
      event_type: "tool.attempt.finished",
      ...action,
      attempt_id: `att_${index + 1}`,
      duration_ms,
      ...ending,
    });
  }
}

export function lookUpOrder(visit: Visit, status = "delivered"): void {
  const { id, customer, product } = visit.order;
  const { currency, email } = customer;
  const output = { order_id: id, status, item: product.name, total: product.price, currency, email };
  const call = { tool: "orders", operation: "get", input: { order_id: id } };
  reportCall(visit, call, { result: "succeeded", http_status: 200, output });
}

/** How most refunds begin. */
export function complain(visit: Visit): void {
  const { id, product, customer } = visit.order;
  visit.customerAsks(
    `Hi, the ${product.name} from order ${id} ${product.fault}. Can I get a refund?`,
    `My ${product.name} ${product.fault}. The order number is #${id}, and I'd like my money back please.`,
    `Order ${id}: the ${product.name} ${product.fault}. I don't want a replacement, just a refund.`,
    `Hello, I ordered under ${customer.email} (order ${id}). The ${product.name} ${product.fault}. Could you refund it?`,
  );
  lookUpOrder(visit);
}
