import { randomUUID } from "node:crypto";
import { FakeProvider } from "deedbook-sdk/testing";
import Stripe from "stripe";

/** It ignores idempotency keys, and will make the first refund but answer 500: the worst case for a retry. */
export const provider: FakeProvider = await FakeProvider.start({ honoursKeys: false });
provider.failNext("error_after_accept");

export const stripe: Stripe = new Stripe(provider.apiKey, { ...provider.stripeConfig, maxNetworkRetries: 0 });

/** The first argument is the amount in dollars. More than 20 needs an approver. */
const dollars = Number(process.argv[2] ?? 12);
const visit = randomUUID().slice(0, 8);

export const request = {
  conversation_id: `conv_${visit}`,
  text: `I was charged twice. Please refund $${dollars}.`,
  refund: { payment_id: `pi_${visit}`, amount: Math.round(dollars * 100) },
};

export type Refund = typeof request.refund;

export async function closeShop(): Promise<void> {
  console.log(`Refunds in the provider's books: ${provider.refunds.length}`);
  console.log(`The whole story: search Deedbook for ${request.conversation_id}`);
  await provider.stop();
}
