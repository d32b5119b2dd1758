import type { Limit } from "@/lib/domain/limits/schema";
import { fieldWords } from "@/lib/domain/rule-sentences";

// Agents and approvers read a rule's or a limit's name as the reason, so a new one is named after what it checks.

const LONGEST = 60;

const slug = (words: string): string =>
  (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, LONGEST);

export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** "order-status". It leaves the value out, which may be a customer's, since names are sealed in the log. */
export const ruleName = (field = ""): string =>
  (field && slug(fieldWords(field).replace(/\bthe (request’s )?|’s/g, ""))) || "rule";

export const limitName = ({ per = [] }: Pick<Limit, "per">): string =>
  per.length > 0 ? slug(`per ${per.join(" ")}`) : "in-all";
