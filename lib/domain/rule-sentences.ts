import type { FactEntry, ToolEntry, ToolRule } from "./catalogue-schema";
import { type Condition, type Conditions, type Literal, readConditions } from "./conditions";
import { windowWords } from "./limits/sentences";
import { formatMoney, minorDigits } from "./money";
import { listed } from "./words";

/** What an entry tells of its fields, beyond their names. */
export interface Vocabulary {
  /** The fields that hold its amount in minor units. */
  money: string[];
  /** If it is always the same. */
  currency?: string;
  /** Otherwise one that has as many decimals as all those seen, so that amounts can be given in whole units. */
  countsLike?: string;
}

export function vocabularyOf(
  { amount }: Pick<ToolEntry, "amount">,
  seenCurrencies: readonly string[] = [],
): Vocabulary {
  const currency = /^[a-z]{3}$/i.test(amount?.currency ?? "") ? amount?.currency.toUpperCase() : undefined;
  const isAlike = new Set(seenCurrencies.map(minorDigits)).size === 1;
  const money = ["call.amount.minor", ...(amount?.minor ? [amount.minor] : [])];
  return { money, currency, countsLike: currency ?? (isAlike ? seenCurrencies[0] : undefined) };
}

export const isMoney = (field: string, { money }: Vocabulary): boolean =>
  money.includes(field) || /^totals\b.*\.amount$/.test(field);

const OR = new Intl.ListFormat("en-GB", { type: "disjunction" });

const NAMED: Record<string, string> = {
  "call.amount": "the amount",
  "call.amount.minor": "the amount",
  "call.amount.currency": "the currency",
  "call.customer_id": "the customer",
  "call.tenant_id": "the tenant",
  "call.conversation_id": "the conversation",
  "call.on_behalf_of": "the person who asked",
  "agent.id": "the agent",
  "now.getHours()": "the hour in UTC",
};

const plain = (path: string): string =>
  path
    .replace(/([a-z])([A-Z])/g, (_, end: string, start: string) => `${end} ${start.toLowerCase()}`)
    .replace(/[._[\]"]+/g, " ")
    .trim();

/** `facts.order.status` is "the order’s status". */
export function fieldWords(field: string): string {
  if (Object.hasOwn(NAMED, field)) return NAMED[field] as string;
  const [, sized] = /^size\((.*)\)$/.exec(field) ?? [];
  if (sized) return `the size of ${fieldWords(sized)}`;
  const [, zone] = /^now\.getHours\("(.*)"\)$/.exec(field) ?? [];
  if (zone) return `the hour in ${zone}`;
  const [, limit, total] = /^totals(?:\.|\[")(.*?)(?:"\])?\.(count|amount)$/.exec(field) ?? [];
  if (limit) return `the ${total} so far under “${limit}”`;
  const [, fact, member] = /^facts\.(\w+)(.*)$/.exec(field) ?? [];
  if (fact) return member ? `the ${plain(fact)}’s ${plain(member)}` : `the ${plain(fact)}`;
  const [, root, rest = ""] = /^(\w+)(.*)$/.exec(field) ?? [];
  const owner = { input: "the request’s", output: "its", agent: "the agent’s" }[root ?? ""] ?? "the";
  return rest ? `${owner} ${plain(rest)}` : `the ${root}`;
}

const TEST_WORDS: Record<Condition["test"], string> = {
  "==": "is",
  "!=": "is not",
  ">": "is more than",
  ">=": "is at least",
  "<": "is less than",
  "<=": "is at most",
  in: "is one of",
  "not in": "is none of",
  contains: "contains",
  startsWith: "starts with",
  endsWith: "ends with",
  has: "is given",
  lacks: "is not given",
};

export const isFact = (field: string): boolean => /^facts\.\w+$/.test(field);

export function testWords(field: string, test: Condition["test"]): string {
  if (isFact(field) && (test === "has" || test === "lacks"))
    return test === "has" ? "was looked up" : "was not looked up";
  return TEST_WORDS[test];
}

function literalWords(value: Literal, field: string, vocabulary: Vocabulary): string {
  if (typeof value !== "number") return typeof value === "string" ? `“${value}”` : String(value);
  const number = value.toLocaleString("en-US", { maximumFractionDigits: 20 });
  if (!isMoney(field, vocabulary) || !Number.isSafeInteger(value) || value === 0) return number;
  const { currency, countsLike } = vocabulary;
  if (currency) return formatMoney({ minor: value, currency });
  if (!countsLike) return `${number} in minor units`;
  const digits = minorDigits(countsLike);
  return (value / 10 ** digits).toLocaleString("en-US", { minimumFractionDigits: digits });
}

function conditionsWords({ joiner, parts }: Conditions, vocabulary: Vocabulary): string {
  const words = parts.map(({ field, test, value, other }, place) => {
    const subject = parts.length === 2 && place === 1 && parts[0]?.field === field ? "" : fieldWords(field);
    const values = [value ?? []].flat().map((one) => literalWords(one, field, vocabulary));
    return `${subject} ${testWords(field, test)} ${other ? fieldWords(other) : OR.format(values)}`.trim();
  });
  return joiner === "&&" ? listed(words) : OR.format(words);
}

function outcomeWords({ then, approvers = 1, group }: Omit<ToolRule, "id" | "when">): string {
  if (then !== "require_approval") return { allow: "Allow", alert: "Allow and raise a finding", deny: "Deny" }[then];
  if (approvers === 1) return group ? `Ask someone in ${group}` : "Ask a person";
  return `Ask ${approvers} people${group ? ` in ${group}` : ""}`;
}

/** A rule read back. `source` is its condition, if words cannot say it. */
export function ruleSentence(rule: Omit<ToolRule, "id">, vocabulary: Vocabulary): { words: string; source?: string } {
  const conditions = readConditions(rule.when);
  if (!conditions) return { words: `${outcomeWords(rule)} if`, source: rule.when };
  return {
    words: `${outcomeWords(rule)} ${conditions.unless ? "unless" : "if"} ${conditionsWords(conditions, vocabulary)}.`,
  };
}

export function describeRule(rule: ToolRule, vocabulary: Vocabulary): string {
  const { words, source } = ruleSentence(rule, vocabulary);
  return `${words}${source === undefined ? "" : source ? ` ${source}.` : " …"}${rule.shadow ? " In shadow: it decides nothing." : ""}`;
}

/** "The latest result of orders.get in this conversation, where its id is the request’s order id." */
export function describeFact({ from, where, max_age_s, every }: FactEntry): string {
  const conditions = where === undefined ? undefined : readConditions(where);
  const fitting = conditions && !conditions.unless ? conditionsWords(conditions, { money: [] }) : where;
  const age = max_age_s === undefined ? "" : `, from the last ${windowWords(max_age_s)}`;
  const which = every ? "Every result" : "The latest result";
  return `${which} of ${OR.format(from)} in the conversation${fitting ? ` where ${fitting}` : ""}${age}.`;
}
