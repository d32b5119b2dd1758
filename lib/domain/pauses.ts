import { isRead } from "./action";
import { type Bucket, type Call, covers, isIn, namesTool, type Scope } from "./limits/buckets";

export const PAUSE_OUTCOMES = ["deny", "require_approval"] as const;

/** Holds every change that it matches. Nothing in it can name a customer. */
export interface Pause {
  id: string;
  then: (typeof PAUSE_OUTCOMES)[number];
  /** What a call must have to be held. Empty holds everything. */
  match: Pick<Bucket, "agentId" | "agentVersion" | "tool" | "operation" | "kind" | "tenantKey">;
  /** The limit that tripped it, as that was then. It holds only what the limit covered. */
  limit?: Scope & { id: string };
}

function holds({ match, limit }: Pause, call: Call): boolean {
  if (limit) return covers(limit, call) && isIn(match, call);
  const { tool, ...rest } = match;
  // An agent that is stopped can still look things up, and say what happened.
  const namesCall = tool ? namesTool(tool, call) : !isRead(call);
  return namesCall && isIn(rest, call);
}

/** The pauses that hold a call, those that deny first. */
export const pausesOn = (pauses: readonly Pause[], call: Call): Pause[] =>
  PAUSE_OUTCOMES.flatMap((then) => pauses.filter((pause) => pause.then === then && holds(pause, call)));
