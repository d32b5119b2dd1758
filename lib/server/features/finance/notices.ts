import { and, asc, lt, lte, or, sql } from "drizzle-orm";
import { anyOf, excluded } from "@/db/queries";
import { providerNotices } from "@/db/schema/finance";
import { storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { aliasOf } from "@/lib/domain/envelope";
import { lessonOf, matchRows } from "@/lib/domain/matching/match";
import { type Lesson, type ProviderRow, REFUND_KIND } from "@/lib/domain/matching/model";
import { sha256 } from "@/lib/log/sha256";
import { recordEvents } from "@/lib/server/core/record/record";
import { type Caller, operator } from "@/lib/server/platform/caller";
import { LIMITS } from "@/sdk/src/contract";
import { KeptPairs } from "./kept-pairs";
import { Gathering, WEBHOOKS } from "./logged-refunds";
import { ALL_TIME } from "./matching";

const NOTICES_PER_ROUND = 500;
const REASON = "According to a webhook from Stripe.";

/** A webhook can outrun the agent's own report, so a likeness counts only once that has had time to come. */
const GRACE = sql`interval '5 minutes'`;
/** Stripe can fail a refund, and resend an event, for this long. */
const KEPT_FOR = sql`interval '30 days'`;

const { workspaceId, reference, reversal, row, receivedAt, lookAt } = providerNotices;

/** The event's id is the digest of what it says, so that saying it again changes nothing. */
function toEvent({ actionKey, reversal, reference, amount, at }: Lesson): object {
  const said = [REASON, actionKey, reversal, reference, amount?.minor, amount?.currency, reversal ? null : at];
  return {
    event_id: `provider_${sha256(JSON.stringify(said))}`,
    event_type: reversal ? "effect.reversed" : "effect.confirmed",
    action_id: aliasOf(actionKey),
    external_reference: reference,
    amount,
    // A refund says when it was made, and not when it failed.
    effect_at: reversal ? undefined : new Date(at).toISOString(),
    reason: REASON,
  };
}

async function record({ workspace }: Caller, lessons: readonly Lesson[]): Promise<void> {
  for (const [batch] of inBatches(lessons, LIMITS.batchEvents)) {
    const { rejected } = await recordEvents(operator(workspace, WEBHOOKS), batch.map(toEvent), { source: "provider" });
    if (rejected[0]) throw new Error(`The log refused a provider's event: ${rejected[0].message}`);
  }
}

/** Records what the notices of these refunds say, where the log knows the action. The rest wait, twice as long. */
async function settle(caller: Caller, references: string[]): Promise<void> {
  const store = storeOf(caller.workspace);
  const ofThese = anyOf(reference, references);
  const notices = await store
    .select({ row, isYoung: sql<boolean>`${receivedAt} > now() - ${GRACE}` })
    .from(providerNotices)
    .where(ofThese);
  const rows = notices.map(({ row, isYoung }) => (isYoung ? { ...row, paymentKeys: [] } : row));
  // Stripe's ids are like no other provider's, so a webhook needs no account.
  const gathering = new Gathering(caller, ({ kind }) => ({ isRefund: kind === REFUND_KIND }), false);
  const pairs = await new KeptPairs(caller, { account: "", rivals: [] }).ofRows(rows);
  await gathering.addPointedTo(rows);
  await gathering.add(pairs.map(({ actionKey }) => actionKey));
  const { lines, revisions } = matchRows({ rows, pairs, actions: [...gathering.actions.values()], period: ALL_TIME });

  // Unlike a statement's thousands of rows, each webhook is worth an event even when the log agrees with it.
  const tied = lines.flatMap(({ row, action, effect }) => (row && action && effect ? { row, action, effect } : []));
  const confirmations = tied.map(({ row, action, effect }) => lessonOf(row, action, effect));
  await record(caller, [...revisions.flatMap(({ tell }) => tell), ...confirmations]);

  const isDone = sql`${row}->>'id' = any(${sql.param(tied.map(({ row }) => row.id))}::text[])`;
  await store.delete(providerNotices).where(and(ofThese, or(isDone, lt(receivedAt, sql`now() - ${KEPT_FOR}`))));
  await store
    .update(providerNotices)
    .set({ lookAt: sql`now() + (now() - ${receivedAt})` })
    .where(ofThese);
}

/** Keeps what a provider has said of some refunds, and records it at once if the log knows them. */
export async function takeNotices(
  caller: Caller,
  rows: readonly (ProviderRow & { reference: string })[],
): Promise<void> {
  for (const notice of rows) {
    await storeOf(caller.workspace)
      .insert(providerNotices)
      .values({ reference: notice.reference, reversal: notice.reversal, row: notice })
      .onConflictDoUpdate({
        target: [workspaceId, reference, reversal],
        set: { row: sql`${row} || ${excluded(row)}` },
      });
  }
  const references = rows.map(({ reference }) => reference);
  if (references.length > 0) await settle(caller, references);
}

/** Looks again for the actions of waiting notices. */
export async function settleDueNotices(caller: Caller, stopping?: AbortSignal): Promise<void> {
  const began = new Date();
  while (!stopping?.aborted) {
    const due = await storeOf(caller.workspace)
      .select({ reference })
      .from(providerNotices)
      .where(lte(lookAt, began))
      .orderBy(asc(lookAt))
      .limit(NOTICES_PER_ROUND);
    const references = due.map(({ reference }) => reference);
    if (references.length > 0) await settle(caller, references);
    if (references.length < NOTICES_PER_ROUND) return;
  }
}
