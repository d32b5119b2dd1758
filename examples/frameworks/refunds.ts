import { currentAttempt, type Inquiry, type Status } from "deedbook-sdk";
import type Stripe from "stripe";
import { type Refund, stripe } from "../shop";

export function createRefund({ payment_id, amount }: Refund): Promise<Stripe.Refund> {
  const { idempotencyKey, metadata } = currentAttempt();
  return stripe.refunds.create({ payment_intent: payment_id, amount, metadata }, { idempotencyKey });
}

export async function check({ payment_id }: Refund, { metadata }: Inquiry): Promise<Status> {
  for await (const refund of stripe.refunds.list({ payment_intent: payment_id })) {
    if (refund.metadata?.action_id === metadata.action_id)
      return { status: "found", reference: refund.id, output: refund };
  }
  return { status: "not_found" };
}
