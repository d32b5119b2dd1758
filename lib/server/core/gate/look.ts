import { storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import type { World } from "@/lib/domain/gate/events";
import { type Call, policyNeeds, policyOn } from "@/lib/domain/gate/policy";
import { twinsNow } from "@/lib/domain/gate/propose";
import type { Need } from "@/lib/domain/history/needs";
import type { Policy } from "@/lib/domain/policy";
import type { Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { LoadedWorld } from "../write/loaded-world";
import { WorkingSet } from "../write/working-set";

// What the gate would see just now, for screens. No lock is taken, so a ruling may find otherwise.

async function worldWith(workspace: Workspace, needs: (world: World) => Need[], own?: Key): Promise<World> {
  const world = new LoadedWorld(new WorkingSet(storeOf(workspace), workspace), currentTime());
  if (own) await world.set.load({ actions: [own] });
  await world.set.gather(needs(world));
  return world;
}

export async function policyNow(workspace: Workspace, action: Action, call: Call): Promise<Policy> {
  return policyOn(await worldWith(workspace, () => policyNeeds(action, call)), action, call);
}

export async function liveTwinsOf(workspace: Workspace, action: Action): Promise<Action[]> {
  // Its own filing would take the place of a twin's.
  const world = await worldWith(workspace, ({ now }) => [{ type: "live twins", of: action, now }], action.key);
  return twinsNow(world, action);
}
