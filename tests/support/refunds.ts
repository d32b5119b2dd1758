/** A refund that an agent reports in one event. */
export const refund = (id, at, amount, more = {}) => ({
  event_type: "tool.attempt.finished",
  action_id: id,
  attempt_id: "1",
  occurred_at: `${at}Z`,
  tool: "payments",
  operation: "create_refund",
  input: { payment_id: `pay_${id}`, amount, currency: "USD" },
  result: "succeeded",
  external_reference: `re_${id}`,
  ...more,
});

export const UNKNOWN = { result: "timeout_unknown", external_reference: undefined };

/** Stripe for `payments`, and a second refund tool on PayPal. */
export const twoProviders = ([payments, ...rest]) => [
  { ...payments, account: "stripe" },
  { ...payments, tool: "paypal", account: "paypal" },
  ...rest,
];
