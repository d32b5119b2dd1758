import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { and, eq, lt } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { addDays, type Day } from "@/lib/domain/trend";
import type { Caller } from "@/lib/server/platform/caller";
import { type CsvColumns, csvChunks } from "@/lib/server/platform/csv";
import type { Money } from "@/sdk/src/contract";
import { reconcileFile } from "../finance/reconcile";
import { EXPRESS_SHIPPING } from "./shop";

interface Payout extends Money {
  reference: string;
  payment: string;
  at: Date;
}

/** As in Stripe's itemized report. */
const COLUMNS: CsvColumns<Payout> = {
  balance_transaction_id: ({ reference }) => reference.replace("rf_", "txn_"),
  created_utc: ({ at }) => at.toISOString().slice(0, 19).replace("T", " "),
  currency: ({ currency }) => currency.toLowerCase(),
  gross: ({ minor, currency }) => ({ minor: -minor, currency }),
  reporting_category: () => "refund",
  source_id: ({ reference }) => reference,
  charge_id: ({ payment }) => payment,
};

/** What the provider paid: each refund as it was sent, and one that somebody made by hand in its dashboard. */
async function payouts({ workspace }: Caller, to: Day): Promise<Payout[]> {
  const refunds = await storeOf(workspace)
    .select()
    .from(actions)
    .where(and(eq(actions.kind, "refund"), lt(actions.effectAt, new Date(addDays(to, 1)))))
    .orderBy(actions.effectAt);
  const logged = refunds.flatMap(({ refs, target, effectAt, amountMinor, currency, findingKinds }): Payout[] => {
    if (!refs || !target || !effectAt || amountMinor === null || !currency) return [];
    const minor = amountMinor + (findingKinds?.includes("payload_mismatch") ? EXPRESS_SHIPPING : 0);
    return refs.map((reference) => ({ reference, payment: target, at: effectAt, minor, currency }));
  });
  const at = new Date(`${addDays(to, -15)}T16:20:00Z`);
  return [...logged, { reference: "rf_7702", payment: "pay_9773", at, minor: 3400, currency: "USD" }];
}

/** Finance sets the provider's statement for these days against the log. */
export async function reconcileStatement(finance: Caller, from: Day, to: Day): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "deedbook-sample-"));
  try {
    const path = join(folder, "provider-statement.csv");
    await writeFile(path, csvChunks(COLUMNS, await payouts(finance, to)));
    await reconcileFile(finance, path, { from, to });
  } finally {
    await rm(folder, { recursive: true });
  }
}
