import { storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import type { World } from "@/lib/domain/gate/events";
import { type Judgement, judgementOn, totalQuestions } from "@/lib/domain/gate/holds";
import { type Call, policyNeeds } from "@/lib/domain/gate/policy";
import { twinsNow } from "@/lib/domain/gate/propose";
import type { Need } from "@/lib/domain/history/needs";
import { noTotal, type Total } from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import type { Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { sumOf } from "../limits/counted";
import { LoadedWorld } from "../write/loaded-world";
import { WorkingSet } from "../write/working-set";

// What the gate would see just now, for screens. No lock is taken, so a ruling may find otherwise.

async function worldWith(workspace: Workspace, needs: (world: World) => Need[], own?: Key): Promise<World> {
  const world = new LoadedWorld(new WorkingSet(storeOf(workspace), workspace), currentTime());
  if (own) await world.set.load({ actions: [own] });
  await world.set.gather(needs(world));
  return world;
}

export async function judgementNow(workspace: Workspace, action: Action, call: Call): Promise<Judgement> {
  const world = await worldWith(workspace, () => policyNeeds(action, call));
  const totals = new Map<Limit, Total>();
  for (const question of totalQuestions(call.holds, action, world.now)) {
    totals.set(question.limit, await sumOf(workspace, question, action.key));
  }
  const total: World["total"] = ({ limit }) => totals.get(limit) ?? noTotal();
  return judgementOn(Object.assign(world, { total }), action, call);
}

export async function liveTwinsOf(workspace: Workspace, action: Action): Promise<Action[]> {
  // Its own filing would take the place of a twin's.
  const world = await worldWith(workspace, ({ now }) => [{ type: "live twins", of: action, now }], action.key);
  return twinsNow(world, action);
}
