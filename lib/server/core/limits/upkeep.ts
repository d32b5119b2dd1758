import { eq, sql } from "drizzle-orm";
import { findings } from "@/db/schema/findings";
import type { Store } from "@/db/store";
import { type Envelope, ofType } from "@/lib/domain/envelope";
import { shareOf } from "@/lib/domain/limits/buckets";
import { keysOf } from "@/lib/server/platform/keys";
import { settingsAt } from "../log/settings";
import type { Commit, Projection } from "../write/projection";
import type { WorkingSet } from "../write/working-set";
import { dropOtherMarks } from "./marks";

/**
 * Works out a commit's rows with `project`, and keeps the marks true to them, under the limits that were in force when
 * the lock was taken.
 */
export async function keepingMarks<Projected extends { commit: Commit }>(
  set: WorkingSet,
  settingsVersion: number,
  project: () => Promise<Projected>,
): Promise<Projected> {
  const { store, workspace, totals, entries, added } = set;
  if (!totals.hasMarksToKeep) return project();
  const touched = [...entries.values()].filter((entry) => entry.touched);
  const replacesLimits = added.some(ofType("tools.applied"));
  if (touched.length === 0 && !replacesLimits) return project();

  const { limits } = (await settingsAt(workspace, settingsVersion)).catalogue;
  const newlyCounted = touched.flatMap(({ key, row }) => {
    const action = set.action(key);
    return action?.timed && !row?.countedAt && shareOf(action) ? action : [];
  });
  const [, projected] = await Promise.all([totals.lookAhead(newlyCounted, limits), project()]);
  const changes = projected.commit.actions.filter(
    ({ before, after }) => (before?.countedAt ?? after.countedAt) !== null,
  );
  await totals.follow(changes, limits);
  if (replacesLimits) await dropOtherMarks(store, keysOf(workspace), limits);
  return projected;
}

async function applyVerdict(
  store: Store,
  { finding_key: key, action_key, data, recorded_at }: Envelope<"limit.judged">,
): Promise<void> {
  const { exceeded, amount } = data;
  if (exceeded.calls === 0) {
    await store.update(findings).set({ holds: false }).where(eq(findings.key, key));
    return;
  }
  const at = new Date(data.at ?? recorded_at);
  const facts = {
    actionKey: action_key,
    at,
    holds: true,
    exceeded,
    amountMinor: amount?.minor ?? null,
    currency: amount?.currency ?? null,
  };
  // An excess that began after someone closed the finding opens it again.
  const resolvedAt = sql`case when ${findings.resolvedAt} >= ${data.at ?? "-infinity"}::text::timestamptz then ${findings.resolvedAt} end`;
  await store
    .insert(findings)
    .values({ key, kind: "limit_exceeded", ...facts })
    .onConflictDoUpdate({ target: [findings.workspaceId, findings.key], set: { ...facts, resolvedAt } });
}

export const limitProjection: Projection = {
  wants: ({ events }) => events.some(ofType("limit.judged")),
  async apply(store, { events }) {
    await Promise.all(events.filter(ofType("limit.judged")).map(({ envelope }) => applyVerdict(store, envelope)));
  },
};
