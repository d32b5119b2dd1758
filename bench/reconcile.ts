import { hash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { sql } from "@/db/client";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import { toMajor } from "@/lib/domain/money";
import type { Workspace } from "@/lib/server/platform/caller";

const HEADER =
  "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,description,source_id,charge_id,customer_facing_amount,customer_facing_currency,refund_metadata[action_id]";

/** At least this share of the rows are sales and refunds by staff, which the log has never heard of. */
const FOREIGN_SHARE = 0.1;

interface Refund {
  reference: string;
  payment: string;
  minor: number;
  currency: string;
  at: Date;
}

export interface WrittenStatement {
  rows: number;
  /** What `deedbook reconcile` must count, on the first run and on any other. */
  expected: { matched: number; duplicate: number; amount_differs: number; only_at_provider: number };
}

function rowOf({ reference, payment, minor, currency, at }: Refund, category = "refund"): string {
  const gross = toMajor({ minor: category === "refund" ? -minor : minor, currency });
  const time = at.toISOString().slice(0, 19).replace("T", " ");
  const money = [currency.toLowerCase(), gross, 0, gross];
  return [`txn_${reference}`, time, ...money, category, "Order", reference, payment, gross, money[0], ""].join(",");
}

/**
 * Writes a Stripe itemized report for a workspace's earliest refunds. Of each 1,000, two are paid twice, one is for
 * another amount and one is left out. Sales and refunds by staff fill it up to `rows`.
 */
export async function writeStatement(
  workspace: Workspace,
  path: string,
  { rows = 100_000, seed = 1 } = {},
): Promise<WrittenStatement> {
  const refunds = await sql()<Refund[]>`
    select refs[1] as reference, target as payment, amount_minor as minor, currency, effect_at as at from actions
    where workspace_id = ${workspace.id} and kind = ${REFUND_KIND} and standing_effects = 1 and cardinality(refs) = 1
      and target is not null and amount_minor is not null
    order by effect_at, first_seq limit ${Math.floor(rows * (1 - FOREIGN_SHARE))}`;
  if (refunds.length === 0) throw new Error(`Workspace ${workspace.name} has no refunds to write a statement for.`);

  const draw = (index: number): number => hash("sha256", `${seed} ${index}`, "buffer").readUInt32BE() % 1000;
  const expected = { matched: 0, duplicate: 0, amount_differs: 0, only_at_provider: 0 };
  const lines: string[] = [];
  for (const [index, refund] of refunds.entries()) {
    const fate = draw(index);
    if (fate === 0) continue;
    lines.push(rowOf(fate === 1 ? { ...refund, minor: refund.minor + 500 } : refund));
    expected[fate === 1 ? "amount_differs" : "matched"] += 1;
    if (fate !== 2 && fate !== 3) continue;
    lines.push(rowOf({ ...refund, reference: `${refund.reference}_again` }));
    expected.duplicate += 1;
  }
  for (let index = lines.length; index < rows; index++) {
    const { at } = refunds[index % refunds.length] as Refund;
    const isSale = index % 2 === 0;
    const foreign = { reference: `re_foreign_${index}`, payment: `ch_foreign_${index}`, currency: "USD", at };
    lines.push(rowOf({ ...foreign, minor: 500 + draw(index) }, isSale ? "charge" : "refund"));
    if (!isSale) expected.only_at_provider += 1;
  }
  await writeFile(path, `${HEADER}\n${lines.join("\n")}\n`);
  return { rows: lines.length, expected };
}
