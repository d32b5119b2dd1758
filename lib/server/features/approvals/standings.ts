import { desc } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { plannedAfresh } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import { totalQuestions } from "@/lib/domain/gate/holds";
import { noTotal, type Total, type TotalQuestion } from "@/lib/domain/limits/buckets";
import { decisionOf, fillOf, judgeLimits } from "@/lib/domain/limits/judge";
import type { Limit } from "@/lib/domain/limits/schema";
import { standingSentence } from "@/lib/domain/limits/sentences";
import { holdOf, pausedWords, pausesOn } from "@/lib/domain/pauses";
import { countingIn, sumOf } from "@/lib/server/core/limits/counted";
import { holdsIn } from "@/lib/server/core/limits/pauses";
import type { Settings } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import type { Decision } from "@/sdk/src/contract";
import { BRIEF_COLUMNS, type Brief, toBrief } from "./inbox";

/** Where one limit's total stands for a request. */
export interface ShownTotal {
  id: string;
  sentence: string;
  /** What the limit makes of it now, or in shadow would. */
  decision: Decision;
  passed: boolean;
  shadow: boolean;
  /** How much of the maximum the others take, and this one, as fractions. */
  fill?: { others: number; own: number };
  /** How many others count, and the newest of them. */
  count: number;
  newest: Brief[];
}

export interface ShownHolds {
  totals: ShownTotal[];
  pauses: { id: string; holds: string; denies: boolean }[];
  /** The limits and pauses that an approval on this card lifts. */
  lifts: string[];
}

const NEWEST_SHOWN = 5;

async function whatCounts(
  workspace: Workspace,
  question: TotalQuestion,
  own: Key,
): Promise<{ total: Total; newest: Brief[] }> {
  const [total, newest] = await Promise.all([
    sumOf(workspace, question, own),
    plannedAfresh(workspace)
      .select(BRIEF_COLUMNS)
      .from(actions)
      .where(countingIn(question, own))
      .orderBy(desc(actions.countedAt))
      .limit(NEWEST_SHOWN),
  ]);
  return { total, newest: newest.map(toBrief) };
}

/** The limits and pauses that bear on an action, as they stand now. */
export async function holdsOn(workspace: Workspace, settings: Settings, action: Action): Promise<ShownHolds> {
  const holds = holdsIn(settings);
  const { limits, pauses } = holds;
  const { amount } = action;
  const counted = new Map<Limit, { total: Total; newest: Brief[] }>();
  for (const question of totalQuestions(holds, action, currentTime())) {
    counted.set(question.limit, await whatCounts(workspace, question, action.key));
  }

  const totals = judgeLimits(limits, action, (limit) => counted.get(limit)?.total ?? noTotal()).map(
    (standing): ShownTotal => ({
      id: standing.limit.id,
      sentence: standingSentence(standing, amount),
      decision: decisionOf(standing),
      passed: standing.passed !== undefined,
      shadow: standing.limit.shadow ?? false,
      fill: fillOf(standing, amount),
      count: standing.count,
      newest: counted.get(standing.limit)?.newest ?? [],
    }),
  );
  const holding = pausesOn(pauses.inForce, action);
  return {
    totals,
    pauses: holding.map((pause) => ({ id: pause.id, holds: pausedWords(pause), denies: pause.then === "deny" })),
    lifts: [
      ...totals.flatMap(({ id, decision, shadow }) => (decision === "approval_required" && !shadow ? id : [])),
      ...holding.flatMap((pause) => (pause.then === "deny" ? [] : holdOf(pause))),
    ],
  };
}
