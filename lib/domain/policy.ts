import type { Tool } from "./catalogue";
import type { LogEvent } from "./envelope";
import { applyRules, type Situation, type Verdict } from "./rules";

/** The policy in force for one call, as the gate needs it. */
export interface Policy extends Verdict {
  version: number;
  expiresInS: number;
  /** The group that may approve too once the request has escalated. */
  escalateTo?: string;
  escalateAfterS?: number;
}

export const DAY_S = 86_400;

export interface Circumstances {
  version: number;
  /** The key's scopes, narrowed by the request and any handoff. */
  scopes: readonly string[];
}

export function policyFor(tool: Tool | undefined, situation: Situation, circumstances: Circumstances): Policy {
  const { version, scopes } = circumstances;
  const { scope, approval: { expires_in_s = DAY_S, escalate_to, escalate_after_s } = {} } = tool?.entry ?? {};
  const terms = { version, expiresInS: expires_in_s, escalateTo: escalate_to, escalateAfterS: escalate_after_s };
  if (scope === undefined || scopes.includes(scope)) return { ...terms, ...applyRules(tool, situation) };
  return { ...terms, ...applyRules(undefined, {}), decision: "denied", cause: "out_of_scope" };
}

/** A request or a handoff can only take scopes away. */
export const narrowScopes = (held: readonly string[], ...limits: (readonly string[] | undefined)[]): string[] =>
  held.filter((scope) => limits.every((limit) => limit === undefined || limit.includes(scope)));

/** A limit on scopes. Undefined is none. */
type Limit = string[] | undefined;

export const bothLimits = (one: Limit, other: Limit): Limit => (one ? narrowScopes(one, other) : other);

/** An agent gets no more than whoever handed over to it had. Handing back takes nothing from the first holder. */
export function limitAfter(
  handoffs: readonly Pick<LogEvent<"handoff.recorded">, "agent" | "to_agent" | "scopes">[],
  agentId: string,
): Limit {
  const limits = new Map<string | undefined, Limit>();
  for (const { agent: from, to_agent: to, scopes } of handoffs) {
    if (!limits.has(from?.id)) limits.set(from?.id, undefined);
    limits.set(to?.id, bothLimits(limits.get(limits.has(to?.id) ? to?.id : from?.id), scopes));
  }
  return limits.get(agentId);
}
