import type { Redacted } from "@/sdk/src/redact/index";
import type { Action } from "../action";
import type { Tool } from "../catalogue";
import { type PickedFacts, pickFacts } from "../facts";
import type { CallsNeed, Need } from "../history/needs";
import { type Circumstances, type Policy, policyFor } from "../policy";
import type { CallSeen, Situation } from "../rules";
import type { World } from "./events";
import type { Holds } from "./holds";

/** A call with all that is known of it before the lock. What depends on the log is added under the lock. */
export interface Call extends Circumstances {
  /** Its entry in the catalogue now in force. */
  tool: Tool | undefined;
  input: Redacted;
  seen?: Redacted<CallSeen>;
  holds: Holds;
}

export function isInScope({ tool, scopes }: Pick<Call, "tool" | "scopes">): boolean {
  const scope = tool?.entry.scope;
  return scope === undefined || scopes.includes(scope);
}

const callsNeed = (action: Action, tool: Tool): CallsNeed => ({
  type: "earlier calls",
  of: action,
  sources: tool.sources,
});

/** The history that `policyOn` reads. */
export const policyNeeds = (action: Action, { tool }: Call): Need[] =>
  tool?.facts.length ? [callsNeed(action, tool)] : [];

/** A fact's age is counted at the proposal, but a newer result replaces it. */
function factsOf(world: World, action: Action, { tool, input }: Call): PickedFacts | undefined {
  if (!tool?.facts.length) return undefined;
  const { calls, more } = world.record(callsNeed(action, tool));
  return pickFacts(tool, { input, now: action.at }, calls, more);
}

/** What the catalogue says of this call as `action`'s. A rule's `now` is the proposal's, so a slow approval spoils nothing. */
export function policyOn(world: World, action: Action, call: Call, totals?: Situation["totals"]): Policy {
  const { tool, input, seen } = call;
  return policyFor(
    tool,
    { input, call: seen, agent: action.agent, now: action.at, facts: factsOf(world, action, call), totals },
    call,
  );
}
