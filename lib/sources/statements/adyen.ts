import { type FindColumn, kindByType, type Layout } from "./layout";

const REFUNDS = ["Refunded", "RefundedExternally", "RefundedExternallyWithInfo", "RefundedBulk", "RefundedInstallment"];
const REVERSALS = ["RefundedReversed", "RefundFailed"];
const OTHERS = `Received Authorised Refused Cancelled Expired Error SentForSettle Settled SettledBulk SettledExternally
  SettledExternallyWithInfo SettledInstallment SettledReversed CaptureFailed RefundAuthorised Chargeback
  ChargebackExternallyWithInfo ChargebackReversed SecondChargeback Fee PaymentCost InvoiceDeduction MiscCosts
  MerchantPayout MerchantPayin AcquirerPayout Balancetransfer DepositCorrection ReserveAdjustment PaidOut
  SentForPayout`.split(/\s+/);

const sharedColumns = (find: FindColumn): Pick<Layout, "zone" | "payments" | "actionId"> => ({
  zone: find("TimeZone"),
  payments: [find("Psp Reference"), find("Merchant Reference")],
  actionId: find("Modification Merchant Reference"),
});

export function adyenSettlementLayout(find: FindColumn): Layout | undefined {
  const [type, time, currency] = [find("Type"), find("Creation Date"), find("Gross Currency")];
  const [amount, debit] = [find("Gross Credit (GC)"), find("Gross Debit (GC)")];
  if (!type || !time || !currency || !amount || !debit) return undefined;
  return {
    format: "Adyen settlement details report",
    type,
    kind: kindByType(type, { refund: REFUNDS, reversal: REVERSALS, other: OTHERS }),
    isSigned: true,
    time,
    amount,
    debit,
    netDebit: find("Net Debit (NC)"),
    currency,
    otherNumbers: [find("Net Debit (NC)"), find("Net Credit (NC)")],
    reference: find("Modification Reference"),
    ...sharedColumns(find),
  };
}

export function adyenAccountingLayout(find: FindColumn): Layout | undefined {
  const [type, time] = [find("Record Type"), find("Booking Date")];
  const [amount, currency] = [find("Main Amount"), find("Main Currency")];
  if (!type || !time || !amount || !currency) return undefined;
  return {
    format: "Adyen payment accounting report",
    type,
    kind: kindByType(type, { refund: ["SentForRefund", ...REFUNDS], reversal: REVERSALS, other: OTHERS }),
    booksTwice: true,
    time,
    amount,
    currency,
    customer: { amount: find("Captured (PC)"), currency: find("Payment Currency") },
    reference: find("Modification Psp Reference"),
    ...sharedColumns(find),
  };
}
