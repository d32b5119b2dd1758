export const REFUND = { tool: "payments", operation: "create_refund" };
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
  ],
};
