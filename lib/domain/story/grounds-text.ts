import type { Decision } from "@/sdk/src/contract";
import type { LoggedEvent } from "../envelope";
import type { FactRead } from "../rules";
import { listed, spaced } from "../words";
import { quoted } from "./phrases";

function factText({ fact, seqs, fields }: FactRead): string {
  const name = spaced(fact);
  if (seqs.length === 0) return `no ${name} had been looked up`;
  const said = fields.map(({ path, value }) => {
    const field = path ? `the ${name}'s ${spaced(path)}` : `the ${name}`;
    if (value === undefined) return `${field} was missing`;
    return `${field} was ${typeof value === "string" ? quoted(value) : JSON.stringify(value)}`;
  });
  return said.length > 0 ? listed(said) : `the ${name} had been looked up`;
}

/** The fields of facts that the rules read, as a sentence to follow their verdict. */
export function recordText({ detail }: LoggedEvent): string {
  return detail?.record?.length ? ` What the record says: ${detail.record.map(factText).join("; ")}.` : "";
}

const WOULD_HAVE: Record<Decision, string> = {
  approved: "allowed it",
  denied: "denied it",
  approval_required: "asked a person",
};

export function judgementText(event: LoggedEvent<"action.judged">): string {
  const { verdict, policy_rule: rule } = event.envelope;
  const judge = rule ? `the rule ${quoted(rule)}` : "the gate";
  return `Had it been proposed, ${judge} would have ${WOULD_HAVE[verdict]}.${recordText(event)}`;
}
