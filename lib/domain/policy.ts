import type { Decision, Json } from "@/sdk/src/contract";
import type { Tool, ToolRule } from "./catalogue";
import type { Cause, Facts, ReviewMode } from "./envelope";

export interface Verdict {
  decision: Decision;
  cause: Cause;
  /** The id of the rule that matched, or that could not be evaluated. */
  rule?: string;
  alert?: boolean;
}

const BY_RULE: Record<ToolRule["then"], Decision> = {
  allow: "approved",
  alert: "approved",
  deny: "denied",
  require_approval: "approval_required",
};

const BY_MODE: Record<ReviewMode, Decision> = {
  sample: "approved",
  alert: "approved",
  pre_approval: "approval_required",
  policy: "denied",
};

/** What a tool's rules and review mode say of an input. The first rule that matches wins. */
export function applyRules(tool: Tool | undefined, input: Json | undefined): Verdict {
  if (!tool) return { decision: "approval_required", cause: "uncatalogued" };
  for (const rule of tool.rules) {
    const matched = rule.test.evaluate({ input });
    if (matched === true) {
      return { decision: BY_RULE[rule.then], cause: "rule", rule: rule.id, alert: rule.then === "alert" };
    }
    if (matched !== false) return { decision: "approval_required", cause: "rule_failed", rule: rule.id };
  }
  return { decision: BY_MODE[tool.entry.review_mode], cause: "review_mode" };
}

/** The policy in force for one call, as the gate needs it. */
export interface Policy extends Verdict {
  version: number;
  approvers: number;
  expiresInS: number;
  group?: string;
}

export const DAY_S = 86_400;

export interface Circumstances {
  version: number;
  /** The key's scopes, narrowed by the request and any handoff. */
  scopes: readonly string[];
  paused: boolean;
}

export function policyFor(tool: Tool | undefined, input: Json, { version, scopes, paused }: Circumstances): Policy {
  const { scope, approval } = tool?.entry ?? {};
  const terms = {
    version,
    approvers: approval?.approvers ?? 1,
    expiresInS: approval?.expires_in_s ?? DAY_S,
    group: approval?.group,
  };
  if (scope !== undefined && !scopes.includes(scope)) return { ...terms, decision: "denied", cause: "out_of_scope" };
  if (paused) return { ...terms, decision: "denied", cause: "paused" };
  return { ...terms, ...applyRules(tool, input) };
}

/** A request or a handoff can only take scopes away. */
export const narrowScopes = (held: readonly string[], ...limits: (readonly string[] | undefined)[]): string[] =>
  held.filter((scope) => limits.every((limit) => limit === undefined || limit.includes(scope)));

/** A limit on scopes. Undefined is none. */
type Limit = string[] | undefined;

export const bothLimits = (one: Limit, other: Limit): Limit => (one ? narrowScopes(one, other) : other);

/** An agent gets no more than whoever handed over to it had. Handing back takes nothing from the first holder. */
export function limitAfter(handoffs: readonly Pick<Facts, "agent" | "to_agent" | "scopes">[], agentId: string): Limit {
  const limits = new Map<string | undefined, Limit>();
  for (const { agent: from, to_agent: to, scopes } of handoffs) {
    if (!limits.has(from?.id)) limits.set(from?.id, undefined);
    limits.set(to?.id, bothLimits(limits.get(limits.has(to?.id) ? to?.id : from?.id), scopes));
  }
  return limits.get(agentId);
}
