import type { Tool } from "@/lib/domain/catalogue";
import type { AnyFields, Detail, Key } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/expression";
import { DAY_S } from "@/lib/domain/policy";
import { applyRules } from "@/lib/domain/rules";
import type { Keys } from "@/lib/server/platform/keys";

export interface Classified {
  fields: AnyFields;
  detail: Detail;
}

/** Adds what the catalogue says of a call. `raw` is what was sent, and `shown` its redacted form. */
export function classify(keys: Keys, tool: Tool, raw: Call, shown: Call, { fields, detail }: Classified): void {
  const { entry } = tool;
  const hidden: Key[] = [];
  /** A value that redaction changed can still be found, by its digest. */
  function readable(value: string, masked: string | undefined): string {
    if (masked !== value) hidden.push(keys.search(value));
    return masked ?? "(masked)";
  }

  fields.kind = entry.kind;
  fields.review_mode = entry.review_mode;
  if (entry.duplicate_window_s !== DAY_S) fields.duplicate_window_s = entry.duplicate_window_s;

  // At the gate only the hashed input may say what is acted on, and for how much.
  const strict = fields.event_type === "action.proposed" && fields.source !== "reported";
  if (entry.target && (strict || fields.target_key === undefined)) {
    const target = tool.target(raw);
    fields.target_key = target === undefined ? undefined : keys.id(target);
    detail.target = target && readable(target, tool.target(shown));
  }
  if (entry.amount && (strict || fields.amount === undefined)) fields.amount = tool.amount(raw);

  const failed = fields.result !== undefined && fields.result !== "succeeded" && fields.result !== "pending";
  // What a failed call returns is an error, whatever the expressions make of it.
  const customer = fields.customer_key === undefined ? tool.customer(failed ? { input: raw.input } : raw) : undefined;
  if (customer !== undefined) {
    fields.customer_key = keys.id(customer);
    detail.customer_id = readable(customer, tool.customer(shown));
  }
  const gives =
    (fields.result !== undefined && !failed) || fields.status === "found" || fields.event_type === "effect.confirmed";
  const reference = gives && fields.external_reference === undefined ? tool.reference(raw) : undefined;
  if (reference !== undefined) fields.external_reference = keys.label(reference);

  if (entry.lookup) {
    const visible = tool.lookup(shown);
    hidden.push(...tool.lookup(raw).flatMap((value) => (visible.includes(value) ? [] : keys.search(value))));
    if (visible.length > 0) detail.lookup = visible;
  }
  if (hidden.length > 0) detail.masked_keys = [...new Set([...(detail.masked_keys ?? []), ...hidden])];

  // The gate applies the rules itself, under its lock.
  const isForTheGate = strict || (fields.source === "gate" && fields.event_type === "tool.attempt.started");
  if (
    entry.kind !== "read" &&
    !isForTheGate &&
    !tool.looksBeyondInput &&
    (raw.input !== undefined || tool.rules.length === 0)
  ) {
    const input = raw.input === undefined ? undefined : { whole: raw.input, shown: shown.input ?? null };
    const verdict = applyRules(tool, { input });
    fields.verdict = verdict.decision;
    if (verdict.alert) fields.alert_rule = verdict.rule;
  }
  if (raw.input !== undefined) {
    const amount = strict && !entry.amount ? undefined : fields.amount;
    detail.consequence = tool.consequence(shown, detail.target, amount) ?? detail.consequence;
  }
}
