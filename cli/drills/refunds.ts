import Stripe from "stripe";
import type { Attempt, Deedbook, Guarded, GuardOptions } from "@/sdk/src";
import { guardStripeRefund, type StripeRefundOptions } from "@/sdk/src/stripe";
import type { FakeProvider, FakeRefund } from "@/sdk/src/testing";
import { REFUND } from "./catalogue";

export interface RefundInput {
  payment_id: string;
  amount: number;
  currency: string;
  [more: string]: unknown;
}

export type Account = Pick<FakeProvider, "apiKey" | "stripeConfig">;

/** A refund through the `stripe` package. `account` is read at each request. */
export function stripeRefund(
  deedbook: Deedbook,
  account: Account,
  options: StripeRefundOptions<RefundInput> = {},
): Guarded<RefundInput, Stripe.Response<Stripe.Refund>> {
  return guardStripeRefund<RefundInput>(
    () => new Stripe(account.apiKey, { ...account.stripeConfig, maxNetworkRetries: 0 }),
    {
      deedbook,
      name: REFUND,
      destination: "fake provider",
      params: ({ payment_id, amount }) => ({ payment_intent: payment_id, amount }),
      ...options,
    },
  );
}

export const requestIdOf = (actionId: string): string => `req_${actionId}`;

/** A refund over plain HTTP, which is found again by the id of its request. */
export function httpRefund(deedbook: Deedbook, provider: FakeProvider): Guarded<RefundInput, FakeRefund> {
  async function send(query: string, { metadata, signal }: Attempt, body?: URLSearchParams) {
    const headers = { authorization: `Bearer ${provider.apiKey}`, "x-request-id": requestIdOf(metadata.action_id) };
    const response = await fetch(`${provider.url}/v1/refunds${query}`, {
      method: body ? "POST" : "GET",
      headers,
      body,
      signal,
    });
    if (!response.ok) throw new Error(`The provider answered ${response.status}.`);
    return response.json();
  }

  const check: GuardOptions<RefundInput, FakeRefund>["check"] = async (_, inquiry) => {
    const requestId = requestIdOf(inquiry.metadata.action_id);
    const [refund]: FakeRefund[] = (await send(`?request_id=${requestId}`, inquiry)).data;
    return { status: refund ? "found" : "not_found", reference: refund?.id, output: refund, requestId };
  };
  const run = ({ payment_id, amount }: RefundInput, attempt: Attempt) =>
    send("", attempt, new URLSearchParams({ payment_intent: payment_id, amount: String(amount) }));
  return deedbook.guard(REFUND, run, { check, destination: "fake provider" });
}
