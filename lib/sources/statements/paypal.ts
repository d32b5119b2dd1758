import { type FindColumn, type Layout, simplify } from "./layout";

/** The activity download, with English headings. */
export function paypalLayout(find: FindColumn): Layout | undefined {
  const [time, clock, zone] = [find("Date"), find("Time"), find("TimeZone")];
  const [type, status, impact] = [find("Type"), find("Status"), find("Balance Impact")];
  const [amount, currency] = [find("Gross", "Amount"), find("Currency")];
  if (!time || !clock || !zone || !type || !status || !amount || !currency) return undefined;
  return {
    format: "PayPal activity download",
    type,
    kind(cells, minor) {
      const isRefund = ["paymentrefund", "refund"].includes(simplify(type(cells)));
      const isBooked = simplify(status(cells)) === "completed" && simplify(impact?.(cells)) !== "memo";
      // A positive one is a refund that this account received.
      return isRefund && isBooked && minor <= 0 ? "refund" : "other";
    },
    time,
    clock,
    zone,
    amount,
    currency,
    otherNumbers: [find("Fee"), find("Net"), find("Balance")],
    reference: find("Transaction ID"),
    payments: [find("Reference Txn ID"), find("Invoice Number")],
    actionId: find("Custom Number"),
  };
}
