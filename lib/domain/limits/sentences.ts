import type { Money } from "@/sdk/src/contract";
import { formatMoney } from "../money";
import { formatCount, listed, listedWithOr, plural, spaced } from "../words";
import type { Scope } from "./buckets";
import type { Doubt, Standing } from "./judge";
import type { Limit } from "./schema";
import { type Dimension, hasMaximum, outcomeOf } from "./terms";

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** "30 days", "24 hours" or "90 seconds": never rounded, since it is a rule. */
export function windowWords(seconds: number): string {
  if (seconds === 86_400) return "24 hours";
  const [unit, size] = UNITS.find(([, length]) => seconds % length === 0) ?? ["second", 1];
  return plural(seconds / size, unit);
}

/** "$200" for a round sum, and "$215.50" for any other. */
export const shortMoney = (money: Money): string => formatMoney(money).replace(/\.0+$/, "");

const nouns = (per: readonly Dimension[]): string => listed(per.map(spaced));

export function coverageWords({ kinds = [], tools = [], only_with = [] }: Scope): string {
  const named = [
    kinds.length > 0 && `${listed(kinds.map(spaced))} actions`,
    tools.length > 0 && `calls of ${listed(tools)}`,
  ];
  const having = listed(only_with.map((name) => (name === "amount" ? "an amount" : `a ${name}`)));
  const what = listed(named.filter((part) => part !== false)) || (having ? "changes" : "all changes");
  return having ? `${what} that have ${having}` : what;
}

function askWords({ approvers = 1, group }: Limit): string {
  const people = approvers === 1 ? "a person" : `${approvers} people`;
  return `ask ${people}${group ? ` in ${group}` : ""}`;
}

const whereWords = ({ per = [], within_s }: Limit): string =>
  `${per.length > 0 ? ` per ${nouns(per)}` : ""} in ${windowWords(within_s)}`;

/** "$200 per customer in 30 days" */
export function maximumWords(limit: Limit): string {
  const { max_count, max_amount = {} } = limit;
  const money = Object.entries(max_amount).map(([currency, minor]) => shortMoney({ minor, currency }));
  const most = [max_count !== undefined && plural(max_count, "action"), listedWithOr(money)]
    .filter(Boolean)
    .join(" and ");
  return most + whereWords(limit);
}

/** A limit read back: "At most $200 per customer in 30 days, over refund actions. Past that, ask a person." */
export function describeLimit(limit: Limit): string {
  if (!hasMaximum(limit)) return `Keep totals${whereWords(limit)}, over ${coverageWords(limit)}, for rules to read.`;
  const then = {
    require_approval: askWords(limit),
    deny: "deny",
    alert: "raise a finding",
    pause: `pause, and ${askWords(limit)} each time until someone resumes`,
  }[outcomeOf(limit)];
  const shadow = limit.shadow ? " In shadow: it decides nothing." : "";
  return `At most ${maximumWords(limit)}, over ${coverageWords(limit)}. Past that, ${then}.${shadow}`;
}

const DOUBTS: Record<Doubt, string> = {
  no_target: "The call names no target, so its total is not known.",
  no_customer: "The call names no customer, so its total is not known.",
  no_amount: "The call's amount is not known, so it cannot be added to the total.",
  negative_amount: "The call's amount is negative, so it cannot be added to the total.",
  other_currency: "The limit sets no maximum in this currency.",
};

/** Where a call takes a total: "This makes $215 of $200 for this customer in 30 days." */
export function standingSentence(
  { limit, count, amount, passed, doubt }: Omit<Standing, "bucket">,
  own: Money | undefined,
): string {
  if (doubt) return DOUBTS[doubt];
  const { per = [], max_count, max_amount } = limit;
  const most = own && max_amount?.[own.currency];
  const sum = own && shortMoney({ ...own, minor: amount + Math.max(own.minor, 0) });
  const byMoney = own && most !== undefined && passed !== "count" && `${sum} of ${shortMoney({ ...own, minor: most })}`;
  const byCount =
    max_count !== undefined && passed !== "amount" && `${formatCount(count + 1)} of ${plural(max_count, "action")}`;
  const unlimited = [plural(count + 1, "action"), sum];
  const figures = (hasMaximum(limit) ? [byMoney, byCount] : unlimited).filter(Boolean).join(" and ");
  return `This makes ${figures}${per.length > 0 ? ` for this ${nouns(per)}` : ""} in ${windowWords(limit.within_s)}.`;
}

/** What the model and the approver read, unless the limit has a `message`. */
export const limitReason = (standing: Standing, own: Money | undefined): string =>
  `The limit "${standing.limit.id}" ${standing.passed ? "would be exceeded" : "cannot be checked"}. ${standingSentence(standing, own)}`;
