import type { Json } from "@/sdk/src/contract";
import { markedClasses } from "@/sdk/src/redact/index";
import type { Tool, ToolRule } from "./catalogue";
import { fieldsOf } from "./input-fields";
import { applyRules, type Verdict } from "./rules";

type Treatment = ToolRule["then"];

/** What a draft would have done with one past call. With a masked or missing input, nobody can say. */
export type Tried = { before: Treatment; after: Treatment; rule?: string; ruleFailed: boolean } | "masked" | "gone";

const TREATMENTS = { approved: "allow", denied: "deny", approval_required: "require_approval" } as const;

const treatmentOf = ({ alert, decision }: Verdict): Treatment => (alert ? "alert" : TREATMENTS[decision]);

/** Whether a rule that had its turn reads something that was masked, removed or cut before it was stored. */
function readsHidden(tool: Tool | undefined, { rule }: Verdict, hidden: string[]): boolean {
  const rules = tool?.rules ?? [];
  const tested = rule === undefined ? rules : rules.slice(0, rules.findIndex(({ id }) => id === rule) + 1);
  const reads = tested.flatMap(({ test }) => test.reads.map((path) => `${path}.`));
  return reads.some((read) => hidden.some((path) => path.startsWith(read) || read.startsWith(path)));
}

/** Sets a draft against the entry in force, on a call's stored, redacted input. */
export function tryDraft(inForce: Tool | undefined, draft: Tool, input: Json | undefined): Tried {
  if (input === undefined) return "gone";
  const hidden = fieldsOf(input)
    .filter(({ covered, value }) => covered || markedClasses(value).length > 0)
    .map(({ name, place }) => (place.length > 0 ? `input.${name}.` : "input."));
  const situation = { input: { whole: input, shown: input } };
  const [before, after] = [applyRules(inForce, situation), applyRules(draft, situation)];
  if (readsHidden(inForce, before, hidden) || readsHidden(draft, after, hidden)) return "masked";
  const ruleFailed = after.cause === "rule_failed";
  return { before: treatmentOf(before), after: treatmentOf(after), rule: after.rule, ruleFailed };
}
