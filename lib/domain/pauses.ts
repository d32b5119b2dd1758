import { isRead } from "./action";
import { msBetween, type Time } from "./envelope";
import { type Bucket, type Call, covers, isIn, namesTool, type Scope, windowStart } from "./limits/buckets";
import type { Limit } from "./limits/schema";
import { coverageWords } from "./limits/sentences";
import { LONGEST_WINDOW_S } from "./limits/terms";
import { spaced, toolName } from "./words";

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

/** What an approval names to lift it. A limit and its pause are lifted together. */
export const holdOf = ({ id, limit }: Pause): string => limit?.id ?? id;

export interface PauseInForce extends Pause {
  /** Its event, whose detail holds the reason. */
  seq: number;
  at: Time;
  /** Absent if a limit tripped it. */
  by?: string;
}

/** A person resumed what a limit had paused, so that its bucket counts afresh. */
interface Restart {
  limit: string;
  match: Pause["match"];
  at: Time;
}

/** A workspace's pauses. They are one of its settings, so the gate has them without asking. */
export interface Pauses {
  inForce: PauseInForce[];
  restarts: Restart[];
}

export const NO_PAUSES: Pauses = { inForce: [], restarts: [] };

const isSameMatch = (a: Pause["match"], b: Pause["match"]): boolean =>
  (Object.keys({ ...a, ...b }) as (keyof Pause["match"])[]).every((field) => a[field] === b[field]);

/** The pause in force that already does just what this one would. */
export const equalPause = ({ inForce }: Pauses, { then, match, limit }: Omit<Pause, "id">): PauseInForce | undefined =>
  inForce.find((other) => other.then === then && other.limit?.id === limit?.id && isSameMatch(other.match, match));

export function afterResuming({ inForce, restarts }: Pauses, { id, limit, match }: Pause, at: Time): Pauses {
  const stillMatters = (old: Restart): boolean =>
    msBetween(old.at, at) < LONGEST_WINDOW_S * 1000 && !(old.limit === limit?.id && isSameMatch(old.match, match));
  return {
    inForce: inForce.filter((pause) => pause.id !== id),
    restarts: [...restarts.filter(stillMatters), ...(limit ? [{ limit: limit.id, match, at }] : [])],
  };
}

/** The first millisecond that counts in a bucket: the start of the window, unless a person has resumed it since. */
export function countsFrom({ restarts }: Pauses, limit: Limit, bucket: Bucket, now: number): number {
  const restart = restarts.find((one) => one.limit === limit.id && isSameMatch(one.match, bucket));
  return Math.max(windowStart(limit, now), restart ? Date.parse(restart.at) : 1);
}

/** What a limit that pauses does to a bucket once it is passed. */
export function pauseFor({ id, kinds, tools, only_with }: Limit, bucket: Bucket): Omit<Pause, "id"> {
  return { then: "require_approval", match: bucket, limit: { id, kinds, tools, only_with } };
}

/** What a pause holds: "refund actions by support-agent 3.2.0". `tenant` is the readable name of its tenant. */
export function pausedWords({ match, limit }: Pick<Pause, "match" | "limit">, tenant = "one tenant"): string {
  const { agentId, agentVersion, tool, operation, kind, tenantKey } = match;
  const what = [
    kind && `${spaced(kind)} actions`,
    (tool || operation) && `calls of ${toolName({ tool, operation })}`,
  ].filter(Boolean);
  const agent = agentId === null ? "agents that give no name" : (agentId ?? "any agent");
  const version = agentVersion && (agentId ? agentVersion : `at version ${agentVersion}`);
  return [
    what.join(" among ") || coverageWords(limit ?? {}),
    (agentId !== undefined || version) && `by ${agent}`,
    version,
    tenantKey !== undefined && `for ${tenantKey ? tenant : "no tenant"}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What the model and the approver read. */
export function pauseReason(pause: Pause): string {
  const who = pause.limit ? `The limit "${pause.limit.id}"` : "A person";
  const then = pause.then === "deny" ? "None can run" : "Each needs approval";
  return `${who} has paused ${pausedWords(pause)}. ${then} until a person resumes them.`;
}
