import { receiveStripeEvent } from "@/lib/server/features/finance/stripe";
import { STRANGERS } from "../admission";
import { bytesOf } from "../body";
import { type Api, json } from "../http";

/** Stripe sends no key. Its signature over the exact bytes of the body stands in for one. */
export function register(api: Api): void {
  api.post("/webhooks/stripe/:workspace{[\\w-]+}", async (context) => {
    const body = await bytesOf(context.env.incoming, STRANGERS);
    await receiveStripeEvent(context.req.param("workspace"), body, context.req.header("stripe-signature"));
    return json({ received: true });
  });
}
