import { type FindColumn, kindByType, type Layout } from "./layout";

/** The dashboard's balance export, and the itemized balance change report. */
export function stripeLayout(find: FindColumn): Layout | undefined {
  const category = find("reporting_category");
  const type = category ?? (find("Source") && find("Type"));
  const utc = find("created_utc");
  const time = utc ?? find("created");
  const amount = find("gross", "Amount");
  const currency = find("currency");
  if (!type || !time || !amount || !currency) return undefined;
  return {
    format: category ? "Stripe itemized balance report" : "Stripe dashboard balance export",
    type,
    kind: kindByType(type, ["refund", "payment_refund"], ["refund_failure"]),
    time,
    zone: utc && "UTC",
    amount,
    currency,
    customer: { amount: find("customer_facing_amount"), currency: find("customer_facing_currency") },
    otherNumbers: [find("fee"), find("net")],
    id: find("balance_transaction_id", "id"),
    reference: find("source_id", "Source"),
    // Older exports give the charge as a refund's source.
    isPayment: /^(ch|py)_/,
    payments: [find("charge_id"), find("payment_intent_id")],
    actionId: find("refund_metadata[action_id]", "action_id (metadata)"),
  };
}
