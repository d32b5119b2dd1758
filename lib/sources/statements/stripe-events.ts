import { z } from "zod";
import { type ProviderRow, reversalId } from "@/lib/domain/matching/model";
import { fromStripe } from "@/lib/domain/money";
import type { ReadOptions } from "./statement";

const id = z.string().regex(/^[\w-]{1,255}$/);
const link = z.union([id, z.object({ id }).transform((expanded) => expanded.id)]).nullish();

const Refund = z.object({
  id,
  amount: z.int().nonnegative(),
  currency: z.string().regex(/^[a-z]{3}$/i),
  created: z.int().min(0).max(4e9),
  status: z.string().nullish(),
  charge: link,
  payment_intent: link,
  balance_transaction: link,
  metadata: z.object({ action_id: z.string().optional() }).nullish(),
});

/** Recent API versions leave a charge's refunds out. Their own events tell of them. */
const Charge = z.object({ refunds: z.object({ data: z.array(Refund) }).nullish() });

const REFUND_EVENTS = ["refund.created", "refund.updated", "refund.failed", "charge.refund.updated"];

type RefundRow = ProviderRow & { reference: string };

function toRow(refund: z.infer<typeof Refund>, keys: ReadOptions["keys"]): RefundRow[] {
  const reversal = refund.status === "failed" || refund.status === "canceled";
  if (!reversal && refund.status !== "succeeded") return [];
  const amount = fromStripe({ minor: refund.amount, currency: refund.currency.toUpperCase() });
  const reference = keys.label(refund.id);
  const actionId = refund.metadata?.action_id;
  const row = {
    line: 0,
    reversal,
    id: reversal ? reversalId(reference) : keys.label(refund.balance_transaction ?? refund.id),
    reference,
    paymentKeys: [refund.charge, refund.payment_intent].flatMap((payment) => (payment ? keys.id(payment) : [])),
    actionKey: actionId ? keys.id(actionId) : undefined,
    at: refund.created * 1000,
    amount,
    mayBeConverted: false,
    booked: amount,
  };
  return [row];
}

/** The refunds that a webhook event shows to be final, one way or the other. Undefined if it is malformed. */
export function stripeEventRows(
  event: { type: string; data?: { object?: unknown } },
  keys: ReadOptions["keys"],
): RefundRow[] | undefined {
  const object = event.data?.object;
  if (event.type === "charge.refunded") {
    const charge = Charge.safeParse(object).data;
    return charge && (charge.refunds?.data ?? []).flatMap((refund) => toRow(refund, keys));
  }
  if (!REFUND_EVENTS.includes(event.type)) return [];
  const refund = Refund.safeParse(object).data;
  return refund && toRow(refund, keys);
}
