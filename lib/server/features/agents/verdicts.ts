import { and, desc, eq, gte, lt } from "drizzle-orm";
import { compiled, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { addTo } from "@/lib/domain/collections";
import { type Key, timeAt } from "@/lib/domain/envelope";
import { type Cell, type Share, shareIn } from "@/lib/domain/measures";
import {
  type Candidate,
  HARMS,
  type Harm,
  isSameRelease,
  newVerdicts,
  type Regression,
  type SeenRelease,
} from "@/lib/domain/releases";
import { addDays } from "@/lib/domain/trend";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { readCells, readReleases } from "./cells";

/** How many of an agent's latest versions are compared. A verdict on an older one stays as it is. */
const MOST_VERSIONS = 8;
const MOST_VERDICTS = 200;

export interface Verdict extends Regression {
  findingId: Key;
  /** Nobody has resolved its finding. */
  open: boolean;
  accepted: boolean;
}

const readHolding = compiled(() =>
  query
    .select({ key: findings.key, regression: findings.regression, status: findings.status, outcome: findings.outcome })
    .from(findings)
    .where(and(eq(findings.kind, "release_regressed"), findings.holds))
    .orderBy(desc(findings.at))
    .limit(MOST_VERDICTS),
);

/** The versions that are called out as worse, newest first. */
export async function listVerdicts(caller: Caller): Promise<Verdict[]> {
  authorize(caller, "log:read");
  return (await readHolding(storeOf(caller.workspace), {})).flatMap(({ key, regression, status, outcome }) =>
    regression ? { ...regression, findingId: key, open: status === "open", accepted: outcome === "not_a_fault" } : [],
  );
}

const harmsIn = (cells: Cell[]): Record<Harm, Share> =>
  Object.fromEntries(HARMS.map((rate) => [rate, shareIn(cells, rate)])) as Record<Harm, Share>;

/** A finding needs an action, and this one names its version's first. */
async function record(caller: Caller, verdict: Regression, { agent, version, firstDay }: SeenRelease): Promise<void> {
  const onThatDay = and(gte(actions.at, new Date(firstDay)), lt(actions.at, new Date(addDays(firstDay, 1))));
  const [first] = await storeOf(caller.workspace)
    .select({ key: actions.key, at: actions.at })
    .from(actions)
    .where(and(onThatDay, eq(actions.agentId, agent), eq(actions.agentVersion, version)))
    .orderBy(actions.at, actions.firstSeq)
    .limit(1);
  if (!first) return;
  const about = {
    finding_key: keysOf(caller.workspace).digest("finding", `release\n${agent}\n${version}`),
    action_key: first.key,
  };
  await change(caller, (book) => {
    book.append({
      event: { event_type: "release.judged", source: "gate", ...about, data: { verdict, at: timeAt(first.at) } },
    });
  });
}

/** Raises, corrects or clears the finding of each recent version. It takes the lock only when a verdict has changed. */
export async function judgeReleases(caller: Caller): Promise<void> {
  authorize(caller, "workspace:manage");
  const [releases, verdicts] = await Promise.all([readReleases(caller), listVerdicts(caller)]);
  const byAgent = new Map<string, SeenRelease[]>();
  for (const release of releases) if (release.agent && release.version) addTo(byAgent, release.agent, release);

  for (const [agent, all] of byAgent) {
    const latest = all.slice(-MOST_VERSIONS);
    if (latest.length < 2) continue;
    const scope = { agent, agent_version: latest.map(({ version }) => version), from: latest[0]?.firstDay };
    const cells = await readCells(caller, scope, "release");
    const candidates = latest.map((release): Candidate => {
      const standing = verdicts.find((verdict) => isSameRelease(verdict, release));
      const shares = harmsIn(cells.filter((cell) => isSameRelease(cell, release)));
      return { ...release, shares, standing, accepted: standing?.accepted };
    });
    for (const verdict of newVerdicts(candidates)) {
      await record(caller, verdict, latest.find((release) => isSameRelease(release, verdict)) as SeenRelease);
    }
  }
}
