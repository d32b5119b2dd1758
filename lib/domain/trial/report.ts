import type { Money } from "@/sdk/src/contract";
import type { Catalogue, ToolRule } from "../catalogue";
import { decisionOf } from "../limits/judge";
import { hasMaximum } from "../limits/terms";
import { formatMoney } from "../money";
import { DECISION_OF } from "../rules";
import { listed, plural, toolName } from "../words";
import type { Judged, TrialDecision } from "./replay";

/** Some actions, their money, and the latest few of them. */
export interface Cases {
  count: number;
  amounts: Money[];
  latest: { action_id: string; label: string }[];
}

export interface TrialLine extends Record<TrialDecision, number> {
  /** `mode` stands for the calls of a tool that no rule matched. */
  of: "rule" | "limit" | "mode";
  id?: string;
  tool?: string;
  shadow?: boolean;
  /** Of those that it sent to a person, how many because it could not be evaluated. */
  failed: number;
  held: Cases;
  /** Those of `held` that took effect at the time with nobody asked. */
  ran: number;
}

export interface Trial extends Record<TrialDecision, number> {
  /** Those that are not reads. */
  actions: number;
  held: Cases;
  /** Would be held, and took effect with nobody asked. */
  held_but_ran: Cases;
  /** Would be allowed, and was held at the time. */
  allowed_but_held: Cases;
  /** An action that passes several limits is in the line of each. */
  lines: TrialLine[];
  items?: { action_id: string; decision: TrialDecision; rule: string | null }[];
}

/** What the report needs to know of the action itself. */
export interface TriedAction {
  id: string;
  label: string;
  /** What became of it at the time. */
  was: "held" | "ran unasked" | "neither";
}

const MOST_LISTED = 5;

const noCases = (): Cases => ({ count: 0, amounts: [], latest: [] });
const noDecisions = (): Record<TrialDecision, number> => ({
  approved: 0,
  approval_required: 0,
  denied: 0,
  not_judged: 0,
});
const isHeld = (decision: TrialDecision): boolean => decision === "denied" || decision === "approval_required";

function addCase(cases: Cases, { id, label }: TriedAction, amount: Money | undefined): void {
  cases.count += 1;
  if (cases.latest.unshift({ action_id: id, label }) > MOST_LISTED) cases.latest.pop();
  if (!amount) return;
  const sum = cases.amounts.find(({ currency }) => currency === amount.currency);
  if (sum) sum.minor += amount.minor;
  else cases.amounts.push({ ...amount });
}

const decisionIn = (would: ToolRule["then"] | "not_judged"): TrialDecision =>
  would === "not_judged" ? would : DECISION_OF[would];

/** Sums up the calls of a replay. Every rule and limit has its line, also one that never fired. */
export class TrialReport {
  readonly trial: Trial;
  private readonly lines = new Map<string, TrialLine>();

  constructor(catalogue: Catalogue, withItems: boolean) {
    const cases = { held: noCases(), held_but_ran: noCases(), allowed_but_held: noCases() };
    this.trial = { actions: 0, ...noDecisions(), ...cases, lines: [], items: withItems ? [] : undefined };
    for (const entry of catalogue.entries.filter(({ kind }) => kind !== "read")) {
      for (const { id, shadow } of entry.rules ?? []) this.line("rule", toolName(entry), id).shadow = shadow;
    }
    for (const { id, shadow } of catalogue.limits.filter(hasMaximum)) this.line("limit", undefined, id).shadow = shadow;
  }

  private line(of: TrialLine["of"], tool?: string, id?: string): TrialLine {
    const name = `${of}\n${tool}\n${id}`;
    let line = this.lines.get(name);
    if (!line) {
      line = { of, id, tool, ...noDecisions(), failed: 0, held: noCases(), ran: 0 };
      this.lines.set(name, line);
      this.trial.lines.push(line);
    }
    return line;
  }

  /** `called` names the call's tool, for one that has no entry. */
  add(action: TriedAction, called: string, judged: Judged): void {
    const { trial } = this;
    const { decision, rule, verdict, stoppedAt, standings, amount } = judged;
    trial.actions += 1;
    trial[decision] += 1;
    trial.items?.push({ action_id: action.id, decision, rule: rule ?? null });
    if (isHeld(decision)) addCase(trial.held, action, amount);
    if (isHeld(decision) && action.was === "ran unasked") addCase(trial.held_but_ran, action, amount);
    if (decision === "approved" && action.was === "held") addCase(trial.allowed_but_held, action, amount);

    const count = (line: TrialLine, said: TrialDecision, failed = false): void => {
      line[said] += 1;
      line.failed += Number(failed);
      if (!isHeld(said)) return;
      addCase(line.held, action, amount);
      line.ran += Number(action.was === "ran unasked");
    };
    const tool = judged.tool ? toolName(judged.tool.entry) : called;
    const byRule = (id: string | undefined): TrialLine => this.line(id === undefined ? "mode" : "rule", tool, id);
    if (verdict) count(byRule(verdict.rule), verdict.decision, verdict.cause === "rule_failed");
    else count(byRule(stoppedAt), "not_judged");
    for (const { rule: id, would, failed } of verdict?.shadow ?? []) count(byRule(id), decisionIn(would), failed);
    for (const standing of standings.filter(({ passed, doubt }) => passed || doubt))
      count(this.line("limit", undefined, standing.limit.id), decisionOf(standing), !standing.passed);
  }
}

export const moneyWords = (amounts: Money[]): string => listed(amounts.map(formatMoney));

/** "3 actions, worth $120.00". */
export function casesWords({ count, amounts }: Cases, none = "no actions"): string {
  if (count === 0) return none;
  return plural(count, "action") + (amounts.length > 0 ? `, worth ${moneyWords(amounts)}` : "");
}

export const lineName = ({ id }: TrialLine): string => id ?? "no rule matched";
