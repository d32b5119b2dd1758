import { deedbook, withContext } from "deedbook-sdk";
import { guardStripeRefund } from "deedbook-sdk/stripe";
import { closeShop, type Refund, request, stripe } from "../shop";

const refund = guardStripeRefund<Refund>(stripe, {
  name: "refund",
  params: ({ payment_id, amount }) => ({ payment_intent: payment_id, amount }),
});

await withContext(
  { conversation_id: request.conversation_id, agent: { id: "refund-agent", version: "1.0.0" } },
  async () => {
    deedbook.message("customer", request.text);

    let outcome = await refund(request.refund);
    if (outcome.status === "pending") {
      console.log("Waiting for a decision in Deedbook's Approvals page…");
      outcome = await refund.resume(outcome.action_id, request.refund, { waitMs: 10 * 60_000 });
    }
    console.log(`The call:    ${outcome.message}`);

    // A worker that never heard back tries again. This is where the second refund would go out.
    console.log(`The retry:   ${(await refund(request.refund)).message}`);

    const reply =
      outcome.status === "done" ? (await deedbook.receipt(outcome.action_id)).text : "A colleague will look into it.";
    deedbook.message("agent", reply);
    console.log(`The reply:   ${reply}`);
  },
);

await closeShop();
