import { eq } from "drizzle-orm";
import { findings } from "@/db/schema/findings";
import type { Store } from "@/db/store";
import { type Envelope, ofType } from "@/lib/domain/envelope";
import type { Projection } from "./projection";

const isVerdict = ofType("release.judged");

function applyVerdict(store: Store, event: Envelope<"release.judged">): PromiseLike<unknown> {
  const { finding_key: key, action_key: actionKey } = event;
  const { at, verdict: regression } = event.data;
  if (regression.worse.length === 0) return store.update(findings).set({ holds: false }).where(eq(findings.key, key));
  const facts = { actionKey, at: new Date(at), holds: true, regression };
  return store
    .insert(findings)
    .values({ key, kind: "release_regressed", ...facts })
    .onConflictDoUpdate({ target: [findings.workspaceId, findings.key], set: facts });
}

/** Keeps a finding open for each version that has been judged worse than the one before it. */
export const releaseProjection: Projection = {
  wants: ({ events }) => events.some(isVerdict),
  async apply(store, { events }) {
    await Promise.all(events.filter(isVerdict).map(({ envelope }) => applyVerdict(store, envelope)));
  },
};
