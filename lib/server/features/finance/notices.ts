import { sql } from "@/db/client";
import { lessonOf, matchRows } from "@/lib/domain/matching/match";
import type { ProviderRow } from "@/lib/domain/matching/model";
import type { Caller } from "@/lib/server/platform/caller";
import { recordLessons } from "./lessons";
import { loadLogged } from "./logged-refunds";

const ALL_TIME = { start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };
const NOTICES_PER_ROUND = 500;

/** A webhook can outrun the agent's own report, so a likeness counts only once that has had time to come. */
const GRACE = "5 minutes";
/** Stripe can fail a refund, and resend an event, for this long. */
const KEPT_FOR = "30 days";

/** Records what the notices of these refunds say, where the log knows the action. The rest wait, twice as long. */
async function settle(caller: Caller, references: string[]): Promise<void> {
  const pool = sql();
  const ofThese = pool`workspace_id = ${caller.workspace.id} and reference = any(${references})`;
  const notices = await pool<{ row: ProviderRow; isYoung: boolean }[]>`
    select "row", received_at > now() - ${GRACE}::interval as is_young from provider_notices where ${ofThese}`;
  const rows = notices.map(({ row, isYoung }) => (isYoung ? { ...row, paymentKeys: [] } : row));
  const { actions, pairs } = await loadLogged(caller, rows, {});
  const { lines, lessons } = matchRows(rows, actions, pairs, ALL_TIME);

  // Unlike a statement's thousands of rows, each webhook is worth an event even when the log agrees with it.
  const tied = lines.flatMap(({ row, action, effect }) => (row && action && effect ? { row, action, effect } : []));
  const confirmations = tied.map(({ row, action, effect }) => lessonOf(row, action, effect));
  await recordLessons(caller, [...lessons, ...confirmations], "According to a webhook from Stripe.");

  const done = tied.map(({ row }) => row.id);
  await pool`delete from provider_notices where ${ofThese}
    and ("row"->>'id' = any(${done}::text[]) or received_at < now() - ${KEPT_FOR}::interval)`;
  await pool`update provider_notices set look_at = now() + (now() - received_at) where ${ofThese}`;
}

/** Keeps what a provider has said of some refunds, and records it at once if the log knows them. */
export async function takeNotices(
  caller: Caller,
  rows: readonly (ProviderRow & { reference: string })[],
): Promise<void> {
  for (const row of rows) {
    await sql()`
      insert into provider_notices (workspace_id, reference, reversal, "row")
      values (${caller.workspace.id}, ${row.reference}, ${row.reversal}, ${JSON.stringify(row)}::text::jsonb)
      on conflict (workspace_id, reference, reversal) do update set "row" = provider_notices."row" || excluded."row"`;
  }
  const references = rows.map(({ reference }) => reference);
  if (references.length > 0) await settle(caller, references);
}

/** Looks again for the actions of waiting notices. */
export async function settleDueNotices(caller: Caller, stopping?: AbortSignal): Promise<void> {
  const began = new Date();
  while (!stopping?.aborted) {
    const due = await sql()<{ reference: string }[]>`
      select reference from provider_notices where workspace_id = ${caller.workspace.id} and look_at <= ${began}
      order by look_at limit ${NOTICES_PER_ROUND}`;
    const references = due.map(({ reference }) => reference);
    if (references.length > 0) await settle(caller, references);
    if (references.length < NOTICES_PER_ROUND) return;
  }
}
