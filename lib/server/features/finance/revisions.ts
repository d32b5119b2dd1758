import { inBatches } from "@/lib/domain/collections";
import { type Draft, timeAt } from "@/lib/domain/envelope";
import type { Revision } from "@/lib/domain/matching/model";
import { type Change, changeOf, paidBy } from "@/lib/domain/matching/revise";
import { change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller } from "@/lib/server/platform/caller";
import type { Money } from "@/sdk/src/contract";
import { type Subject, subjectsByKey } from "../findings/subject";

/** Few enough that the gate never waits long for the lock. */
const ACTIONS_PER_COMMIT = 50;
const SHOWN_ACTIONS = 8;

const BY_STATEMENT = "According to the provider's statement.";
const OUTDATED = "The statements no longer bear it out.";

function draftsOf(caller: Caller, { actionKey: action_key, retract, tell }: Revision, reason: string): Draft[] {
  const told = tell.map(({ reversal, reference, amount, at }) =>
    staffEvent(
      caller,
      reversal ? "effect.reversed" : "effect.confirmed",
      { source: "provider", action_key, external_reference: reference, amount, effect_at: timeAt(at) },
      { reason: BY_STATEMENT },
    ),
  );
  if (retract.length === 0) return told;
  return [staffEvent(caller, "effect.retracted", { action_key, retracts: retract }, { reason }), ...told];
}

/** Each action changes in one commit, so that nobody sees it between what is taken back and what replaces that. */
export async function recordRevisions(
  caller: Caller,
  revisions: readonly Revision[],
  { reason = OUTDATED, onProgress }: { reason?: string; onProgress?: (share: number) => void } = {},
): Promise<void> {
  for (const [batch, from] of inBatches(revisions, ACTIONS_PER_COMMIT)) {
    onProgress?.(from / revisions.length);
    const drafts = batch.flatMap((revision) => draftsOf(caller, revision, reason));
    await change(caller, async (book) => {
      await book.loadFor(drafts);
      for (const draft of drafts) book.append(draft);
    });
  }
}

/** What a step would do, to be shown before it is taken. */
export interface Consequence extends Change {
  /** How many actions change. */
  changed: number;
  /** The first of them, with the payments that stand before and after. */
  actions: { action: Subject; before: Money[]; after: Money[] }[];
}

export async function consequenceOf({ workspace }: Caller, revisions: readonly Revision[]): Promise<Consequence> {
  const shown = revisions.slice(0, SHOWN_ACTIONS);
  const subjects = await subjectsByKey(
    workspace.id,
    shown.map(({ actionKey }) => actionKey),
  );
  const actions = shown.flatMap(({ actionKey, before, after }) => {
    const action = subjects.get(actionKey);
    return action ? { action, before: paidBy(before), after: paidBy(after) } : [];
  });
  return { ...changeOf(revisions), changed: revisions.length, actions };
}
