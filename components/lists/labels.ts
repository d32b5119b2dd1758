import { FINDING_TITLES } from "@/lib/domain/finding-text";
import type { Answer } from "@/lib/domain/oversight/request";
import { ANSWER_LABELS } from "@/lib/domain/oversight/words";
import { TRAIT_LABELS, type Trait } from "@/lib/domain/traits";
import { capitalize, spaced } from "@/lib/domain/words";
import type { FindingKind } from "@/sdk/src/contract";

const NAMES: Record<string, string> = {
  read: "Effect",
  for_customer: "Customer",
  about: "Target",
  at_risk: "Money",
  gated: "Way in",
  agent_version: "Version",
  was_unknown: "Had no answer",
  is: "Only",
  is_not: "Not",
};

const VALUES: Record<string, (value: string) => string> = {
  state: (value) => capitalize(spaced(value)),
  kind: (value) => capitalize(spaced(value)),
  finding: (value) => FINDING_TITLES[value as FindingKind],
  read: (value) => (value === "true" ? "Only reads" : "May change something"),
  gated: (value) => (value === "true" ? "Through the gate" : "Reported afterwards"),
  is: (value) => TRAIT_LABELS[value as Trait],
  is_not: (value) => TRAIT_LABELS[value as Trait],
  answer: (value) => ANSWER_LABELS[value as Answer],
  at_risk: (value) => (value === "true" ? "At risk" : "Not at risk"),
  finance: (value) => (value === "true" ? "With finance" : "Not with finance"),
  retried: (value) => (value === "true" ? "yes" : "no"),
  was_unknown: (value) => (value === "true" ? "yes" : "no"),
};

export const filterName = (name: string): string => NAMES[name] ?? capitalize(spaced(name.replace(/_id$/, "")));

export const filterValue = (name: string, value: string): string => VALUES[name]?.(value) ?? value;
