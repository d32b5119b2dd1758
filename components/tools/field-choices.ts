import { type Condition, type Literal, pathSource } from "@/lib/domain/conditions";
import { fieldWords, isFact } from "@/lib/domain/rule-sentences";
import type { Seen, SeenField, SeenSource } from "@/lib/domain/seen-fields";
import { capitalize } from "@/lib/domain/words";
import { type Draft, type FactRow, nextKey, type RuleRow } from "./entry-draft";

/** Something that a condition can be about. */
export interface FieldChoice {
  /** Its CEL. */
  field: string;
  type: "text" | "number" | "boolean" | "fact";
  examples: Literal[];
}

export interface ChoiceGroup {
  label: string;
  choices: FieldChoice[];
}

const choice = (field: string, type: FieldChoice["type"] = "text"): FieldChoice => ({ field, type, examples: [] });

function choiceOf(root: string[], { path, type, examples }: SeenField): FieldChoice {
  const field = pathSource([...root, ...path]);
  return type === "list" ? choice(`size(${field})`, "number") : { field, type, examples };
}

const isFrom = ({ from }: FactRow, source: SeenSource): boolean =>
  from.some((name) => `${source.from}.`.startsWith(`${name}.`));

/** The tools that were called earlier, and that are no fact of the draft yet. */
const onOffer = ({ facts }: Draft, { sources }: Seen): SeenSource[] =>
  sources.filter((source) => !facts.some((fact) => fact.name === source.name || isFrom(fact, source)));

export function choicesFor(draft: Draft, seen: Seen, limits: string[], zone: string): ChoiceGroup[] {
  const ofFact = (name: string, from: string, fields: SeenField[] = []): ChoiceGroup => ({
    label: `What the record says: ${from}`,
    choices: [choice(`facts.${name}`, "fact"), ...fields.map((field) => choiceOf(["facts", name], field))],
  });
  const money = draft.amount ? [choice("call.amount.minor", "number"), choice("call.amount.currency")] : [];
  const who = ["call.customer_id", "call.tenant_id", "call.on_behalf_of", "agent.id", "agent.version", "agent.model"];
  const totals = limits.flatMap((id) =>
    ["count", "amount"].map((of) => choice(pathSource(["totals", id, of]), "number")),
  );
  return [
    ...draft.facts.map((fact) =>
      ofFact(fact.name, fact.from.join(", "), fact.every ? [] : seen.sources.find((one) => isFrom(fact, one))?.fields),
    ),
    ...onOffer(draft, seen).map(({ name, from, fields }) => ofFact(name, from, fields)),
    { label: "What the agent asks for", choices: [...money, ...seen.input.map((field) => choiceOf(["input"], field))] },
    {
      label: "Who and when",
      choices: [...who.map((field) => choice(field)), choice(`now.getHours("${zone}")`, "number")],
    },
    { label: "Totals, without this call", choices: totals },
  ].filter(({ choices }) => choices.length > 0);
}

export const labelOf = (field: string): string => capitalize(fieldWords(field));

/** A field that no call has shown takes its type from what it is compared with. */
export function choiceFor(groups: ChoiceGroup[], { field, value, test }: Condition): FieldChoice {
  const known = groups.flatMap(({ choices }) => choices).find((one) => one.field === field);
  if (known) return known;
  if (isFact(field)) return choice(field, "fact");
  const type = typeof [value].flat()[0];
  if (type === "boolean") return choice(field, type);
  return choice(field, type === "number" || (type !== "string" && /^[<>]/.test(test)) ? "number" : "text");
}

/** The draft's facts for these rules: one on offer is taken when a rule reads it, and let go when none does. */
export function factsFor(draft: Draft, rules: RuleRow[], seen: Seen): FactRow[] {
  const isRead = (name: string): boolean =>
    rules.some(({ when }) => when.match(/\bfacts\.\w+/g)?.includes(`facts.${name}`));
  const taken = onOffer(draft, seen)
    .filter(({ name }) => isRead(name))
    .map(({ name, from, where }, at) => ({ key: nextKey(draft.facts) + at, name, from: [from], where, offered: true }));
  return [...draft.facts.filter(({ name, offered }) => !offered || isRead(name)), ...taken];
}
