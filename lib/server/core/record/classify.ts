import type { Tool } from "@/lib/domain/catalogue";
import { type Detail, type Facts, isGateProposal, type Key } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/expression";
import { DAY_S } from "@/lib/domain/policy";
import { applyRules } from "@/lib/domain/rules";
import type { Keys } from "@/lib/server/platform/keys";

export interface Classified {
  facts: Facts;
  detail: Detail;
}

/** Adds what the catalogue says of a call. `raw` is what was sent, and `shown` its redacted form. */
export function classify(keys: Keys, tool: Tool, raw: Call, shown: Call, { facts, detail }: Classified): void {
  const { entry } = tool;
  const hidden: Key[] = [];
  /** A value that redaction changed can still be found, by its digest. */
  function readable(value: string, masked: string | undefined): string {
    if (masked !== value) hidden.push(keys.search(value));
    return masked ?? "(masked)";
  }

  facts.kind = entry.kind;
  facts.review_mode = entry.review_mode;
  if (entry.duplicate_window_s !== DAY_S) facts.duplicate_window_s = entry.duplicate_window_s;

  // At the gate only the hashed input may say what is acted on, and for how much.
  const strict = isGateProposal(facts);
  if (entry.target && (strict || facts.target_key === undefined)) {
    const target = tool.target(raw);
    facts.target_key = target && keys.id(target);
    detail.target = target && readable(target, tool.target(shown));
  }
  if (entry.amount && (strict || facts.amount === undefined)) facts.amount = tool.amount(raw);

  const failed = facts.result !== undefined && facts.result !== "succeeded" && facts.result !== "pending";
  // What a failed call returns is an error, whatever the expressions make of it.
  const customer = facts.customer_key === undefined ? tool.customer(failed ? { input: raw.input } : raw) : undefined;
  if (customer !== undefined) {
    facts.customer_key = keys.id(customer);
    detail.customer_id = readable(customer, tool.customer(shown));
  }
  const gives =
    (facts.result !== undefined && !failed) || facts.status === "found" || facts.event_type === "effect.confirmed";
  const reference = gives && facts.external_reference === undefined ? tool.reference(raw) : undefined;
  if (reference !== undefined) facts.external_reference = keys.label(reference);

  if (entry.lookup) {
    const visible = tool.lookup(shown);
    hidden.push(...tool.lookup(raw).flatMap((value) => (visible.includes(value) ? [] : keys.search(value))));
    if (visible.length > 0) detail.lookup = visible;
  }
  if (hidden.length > 0) detail.masked_keys = [...new Set([...(detail.masked_keys ?? []), ...hidden])];

  if (entry.kind !== "read" && (raw.input !== undefined || tool.rules.length === 0)) {
    const input = raw.input === undefined ? undefined : { whole: raw.input, shown: shown.input ?? null };
    const verdict = applyRules(tool, { input });
    facts.verdict = verdict.decision;
    if (verdict.alert) facts.alert_rule = verdict.rule;
  }
  if (raw.input !== undefined) {
    const amount = strict && !entry.amount ? undefined : facts.amount;
    detail.consequence = tool.consequence(shown, detail.target, amount) ?? detail.consequence;
  }
}
