export const REFUND = { tool: "payments", operation: "create_refund" };
export const CANCEL = { tool: "orders", operation: "cancel" };
export const GET_ORDER = { tool: "orders", operation: "get" };
export const MOST_CANCELLATIONS = 5;
export const REFUND_SCOPE = "refunds:write";

/** The drills' provider ignores idempotency keys, so nothing but the gate stands between a retry and a second refund. */
export const CATALOGUE = {
  tools: [
    {
      ...REFUND,
      kind: "refund",
      review_mode: "pre_approval",
      consequence: "Refund {amount} to payment {input.payment_id}",
      target: "input.payment_id",
      reference: "output.id",
      amount: { minor: "input.amount", currency: "input.currency" },
      fields: { "input.signing_phrase": "credential", "input.internal_note": "drop" },
      scope: REFUND_SCOPE,
      rules: [{ id: "small-refunds", when: "input.amount <= 2000", then: "allow" }],
      settle_s: 1,
    },
    { ...GET_ORDER, kind: "read", review_mode: "sample", target: "input.order_id" },
    {
      ...CANCEL,
      kind: "cancellation",
      review_mode: "policy",
      consequence: "Cancel order {target}",
      target: "input.order_id",
      facts: { order: { from: ["orders.get"], where: "output.id == input.order_id" } },
      rules: [
        { id: "look-first", when: "!has(facts.order)", then: "deny", message: "Look the order up first." },
        { id: "not-yet-shipped", when: "facts.order.status == 'processing'", then: "allow" },
      ],
    },
  ],
  limits: [
    {
      id: "runaway",
      kinds: ["cancellation"],
      per: ["agent_version"],
      within_s: 600,
      max_count: MOST_CANCELLATIONS,
      then: "pause",
    },
  ],
};
