import { type Column, type FindColumn, kindByType, type Layout, simplify } from "./layout";
import { textOf } from "./table";

/** Balance transaction types and reporting categories that are no refund to a customer. */
const OTHERS = `adjustment advance advance_funding anticipation_repayment application_fee application_fee_refund charge
  charge_failure climate_order_purchase connect_collection_transfer connect_reserved_funds contribution dispute
  dispute_reversal fee issuing_authorization_hold issuing_transaction network_cost partial_capture_reversal payment
  payment_failure_refund payment_network_reserve_hold payout payout_minimum_balance_hold platform_earning
  platform_earning_refund reserve_transaction reserved_funds risk_reserved_funds stripe_fee stripe_fx_fee tax tax_fee
  topup_reversal transfer`.split(/\s+/);

function kindOf(type: Column, source: Column | undefined, description: Column | undefined): Layout["kind"] {
  const byType = kindByType(type, {
    refund: ["refund", "payment_refund"],
    reversal: ["refund_failure"],
    other: OTHERS,
  });
  return (cells, minor) => {
    // A failed refund also comes back as an adjustment.
    const isAdjustment = minor > 0 && simplify(type(cells)) === "adjustment";
    const isOfRefund = (): boolean =>
      /^(re|pyr)_/.test(textOf(source?.(cells))) || /^refund failure/i.test(textOf(description?.(cells)));
    return isAdjustment && isOfRefund() ? "reversal" : byType(cells, minor);
  };
}

/** The dashboard's balance export, and the itemized balance change report. */
export function stripeLayout(find: FindColumn): Layout | undefined {
  const category = find("reporting_category");
  const type = category ?? (find("Source") && find("Type"));
  const utc = find("created_utc");
  const time = utc ?? find("created");
  const amount = find("gross", "Amount");
  const currency = find("currency");
  const source = find("source_id", "Source");
  if (!type || !time || !amount || !currency) return undefined;
  return {
    format: category ? "Stripe itemized balance report" : "Stripe dashboard balance export",
    type,
    kind: kindOf(type, source, find("description")),
    isSigned: true,
    time,
    zone: utc && "UTC",
    amount,
    currency,
    customer: { amount: find("customer_facing_amount"), currency: find("customer_facing_currency") },
    otherNumbers: [find("fee"), find("net")],
    id: find("balance_transaction_id", "id"),
    reference: source,
    // Older exports give the charge as a refund's source.
    isPayment: /^(ch|py)_/,
    payments: [find("charge_id"), find("payment_intent_id")],
    actionId: find("refund_metadata[action_id]", "action_id (metadata)"),
  };
}
