import type { Agent, Decision, Json, JsonObject, Money } from "@/sdk/src/contract";
import type { Redacted } from "@/sdk/src/redact/index";
import type { Rule, Tool, ToolRule } from "./catalogue";
import type { Cause, ReviewMode } from "./envelope";
import { ABSENT_BY_PEEKING, asPayload, type Group, type OnRead, type Scope } from "./expression";
import type { PickedFacts } from "./facts";
import type { Blanks } from "./template";
import { clipped, plural } from "./words";

/** `call`, as a rule sees it. Its `kind` is the tool's. */
export interface CallSeen {
  tool?: string;
  operation?: string;
  target?: string;
  amount?: Money;
  customer_id?: string;
  tenant_id?: string;
  conversation_id?: string;
  on_behalf_of?: string;
  metadata?: JsonObject;
}

/** All that rules see of one call. Each `Redacted` is the original (`whole`) and what screens show of it. */
export interface Situation {
  /** Undefined if it was not recorded, or is gone. */
  input?: Redacted;
  call?: Redacted<CallSeen>;
  agent?: Agent;
  /** When it was proposed. Undefined for an action with no recorded time. */
  now?: string;
  facts?: PickedFacts;
  /** By limit, with this call left out. `amount` is in minor units of the call's currency. */
  totals?: Readonly<Record<string, { count: number; amount?: number } | undefined>>;
}

/** What the rules read of one fact. It holds only what screens may show. */
export interface FactRead {
  fact: string;
  /** The events that it came from: none, if the record had no such fact. */
  seqs: number[];
  /** A field with no `value` was looked for, and is not there. */
  fields: { path: string; value?: Json }[];
}

export interface Shadowed {
  rule: string;
  /** `not_judged`: it needs a value that a shadow rule may not see. */
  would: ToolRule["then"] | "not_judged";
  /** It would have asked only because it could not be evaluated. */
  failed?: true;
}

export interface Verdict {
  decision: Decision;
  cause: Cause;
  /** The id of the rule that matched, or that could not be evaluated. */
  rule?: string;
  alert?: boolean;
  /** The rule's own message, filled in; or why it could not be evaluated. */
  message?: string;
  /** If a person is asked, for whatever cause: how many must approve, and the groups that must be among them. */
  approvers: number;
  groups: string[];
  /** The shadow rules that had their turn, and would have decided. */
  shadow: Shadowed[];
  read: FactRead[];
  /** The first rule that needed a value that is masked or not in the record. A trial may not show such a verdict. */
  unseenBy?: string;
}

export const DECISION_OF: Record<ToolRule["then"], Decision> = {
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

const UNKNOWN = asPayload(undefined);

function memberOf(from: object | undefined, name: string): Json | undefined {
  return from && Object.hasOwn(from, name) ? (from as JsonObject)[name] : undefined;
}

const groupOf =
  (members: object | undefined): Group =>
  (name) => {
    const member = memberOf(members, name);
    return member === undefined ? undefined : asPayload(member);
  };

/** `side` is what stands for the original: with `shown`, nothing that is masked can come out. */
function scopeOf(tool: Tool | undefined, situation: Situation, side: keyof Redacted): Scope {
  const { input, call, agent, now, facts, totals } = situation;
  return {
    input: input && { whole: input[side], shown: input.shown },
    now: now === undefined ? undefined : new Date(now),
    agent: groupOf(agent),
    totals: totals && groupOf(totals),
    call(name) {
      if (name === "kind") return tool && { ...asPayload(tool.entry.kind), computed: true };
      const whole = memberOf(call?.[side], name);
      if (whole === undefined) return call ? undefined : UNKNOWN;
      return { whole, shown: memberOf(call?.shown, name), computed: tool?.computed.includes(name) };
    },
    facts(name) {
      const { status, output, peeked } = facts?.get(name) ?? {};
      if (status === "none") return peeked ? ABSENT_BY_PEEKING : undefined;
      return { whole: output?.[side], shown: output?.shown, peeked };
    },
  };
}

/** What a rule's or a limit's `message` is filled from. */
export const blanksOf = (tool: Tool | undefined, situation: Situation): Blanks => ({
  scope: scopeOf(tool, situation, "shown"),
  target: situation.call?.shown.target,
  amount: situation.call?.shown.amount,
});

const MOST_FIELDS = 24;
const LONGEST_VALUE = 200;

function brief(shown: Json | undefined, use: "value" | "shape"): Json | undefined {
  if (shown === undefined) return use === "value" ? "(masked)" : undefined;
  if (typeof shown === "string") return clipped(shown, LONGEST_VALUE);
  if (typeof shown !== "object" || shown === null) return shown;
  const size = Object.keys(shown).length;
  const isShort = use === "value" && size <= MOST_FIELDS && JSON.stringify(shown).length <= LONGEST_VALUE;
  return isShort ? shown : plural(size, Array.isArray(shown) ? "item" : "field");
}

/** Notes in `read` each field of a fact, the first time that it is used. */
function noting(read: FactRead[], facts: PickedFacts | undefined): OnRead {
  return (path, shown, use) => {
    const [root, fact] = path;
    if (root !== "facts" || fact === undefined) return;
    let noted = read.find((one) => one.fact === fact);
    if (!noted) {
      noted = { fact, seqs: facts?.get(fact)?.seqs ?? [], fields: [] };
      read.push(noted);
    }
    if (noted.fields.length >= MOST_FIELDS || (path.length === 2 && shown === undefined)) return;
    const name = clipped(path.slice(2).join("."), LONGEST_VALUE);
    if (!noted.fields.some((field) => field.path === name)) noted.fields.push({ path: name, value: brief(shown, use) });
  };
}

function shadowOf({ id, test, then }: Rule, scope: Scope): Shadowed[] {
  const { value, peeked } = test.run(scope);
  if (peeked) return [{ rule: id, would: "not_judged" }];
  if (typeof value !== "boolean") return [{ rule: id, would: "require_approval", failed: true }];
  return value ? [{ rule: id, would: then }] : [];
}

/** A rule that cannot be evaluated may be the one that matched, or not, so it lowers no later rule's terms. */
function askersFrom(rules: readonly Rule[], scope: Scope): (Rule | undefined)[] {
  const askers: Rule[] = [];
  for (const rule of rules) {
    const { value } = rule.shadow ? { value: false } : rule.test.run(scope);
    if (value !== false) askers.push(rule);
    if (value === true) return askers;
  }
  return [...askers, undefined];
}

/** Who must agree, if these rules ask. A rule's own terms replace the tool's, for which `undefined` stands. */
function termsOf(tool: Tool | undefined, askers: (Rule | undefined)[]): Pick<Verdict, "approvers" | "groups"> {
  const { approvers = 1, group } = tool?.entry.approval ?? {};
  return {
    approvers: Math.max(...askers.map((rule) => rule?.approvers ?? approvers)),
    groups: [...new Set(askers.flatMap((rule) => rule?.group ?? group ?? []))],
  };
}

/** What a tool's rules and review mode say of a call. The first rule that matches decides. */
export function applyRules(tool: Tool | undefined, situation: Situation): Verdict {
  const verdict: Verdict = {
    decision: tool ? BY_MODE[tool.entry.review_mode] : "approval_required",
    cause: tool ? "review_mode" : "uncatalogued",
    ...termsOf(tool, [undefined]),
    shadow: [],
    read: [],
  };
  if (!tool || tool.rules.length === 0) return distrusting(tool, verdict);

  const scope = scopeOf(tool, situation, "whole");
  const onRead = tool.facts.length > 0 ? noting(verdict.read, situation.facts) : undefined;
  for (const [place, rule] of tool.rules.entries()) {
    if (rule.shadow) {
      verdict.shadow.push(...shadowOf(rule, scope));
      continue;
    }
    const { value, failure, peeked } = rule.test.run(scope, onRead);
    if (peeked || failure?.kind === "hidden") verdict.unseenBy ??= rule.id;
    if (value === false) continue;
    if (value !== true) {
      const why = failure?.why ?? "it is neither true nor false";
      const terms = termsOf(tool, [rule, ...askersFrom(tool.rules.slice(place + 1), scope)]);
      const message = `The rule "${rule.id}" could not be evaluated: ${why}.`;
      return { ...verdict, ...terms, decision: "approval_required", cause: "rule_failed", rule: rule.id, message };
    }
    return distrusting(tool, {
      ...verdict,
      ...termsOf(tool, [rule]),
      decision: DECISION_OF[rule.then],
      cause: "rule",
      rule: rule.id,
      alert: rule.then === "alert",
      message: rule.says?.fill(blanksOf(tool, situation)),
    });
  }
  return distrusting(tool, verdict);
}

/** A stored entry whose target or amount no longer compiles would slip past twins and limits. */
function distrusting(tool: Tool | undefined, verdict: Verdict): Verdict {
  if (!tool?.isFaulty || verdict.decision !== "approved") return verdict;
  const message = "This tool's entry in the catalogue has a fault, which the Tools page shows.";
  return { ...verdict, decision: "approval_required", cause: "rule_failed", rule: undefined, alert: false, message };
}
