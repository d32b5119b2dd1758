import type { FindingKind } from "@/sdk/src/contract";
import type { Answer, AskCause } from "./request";

export const ANSWER_LABELS: Record<Answer, string> = {
  approved: "Approved",
  edited: "Edited",
  denied: "Refused",
  expired: "Expired with no answer",
  unused: "Approved, and expired unused",
  replaced: "Overtaken before it ran",
  unheeded: "Ran with no answer",
  waiting: "Still waiting",
};

const CAUSES: Record<AskCause, (id: string) => string> = {
  rule: (id) => (id ? `The rule "${id}"` : "A rule"),
  review_mode: () => "The tool's review mode",
  rule_failed: (id) => `The rule "${id}" could not be evaluated`,
  uncatalogued: () => "The tool is not in the catalogue",
  out_of_scope: () => "The key lacks the scope",
  paused: () => "A pause",
  limit: (id) => (id ? `The limit "${id}"` : "A limit"),
  twin: () => "It was like an earlier action",
  similar_to_denied: () => "It was like a denied action",
  predecessor: () => "It replaced a request",
  stopped: () => "A person stopped it unasked",
  reported: (id) => `The agent's own approval${id && `, "${id}"`}`,
};

/** Why a person was needed, from a row's `askedFor`. */
export function askedWords(askedFor: string): string {
  const [cause, ...id] = askedFor.split(" ");
  return CAUSES[cause as AskCause](id.join(" "));
}

/** The findings that say that something ran which the gate, or a person, would not have let run. */
export const BYPASSES = [
  "missing_approval",
  "denial_bypassed",
  "executed_after_expiry",
  "payload_mismatch",
  "limit_exceeded",
] as const satisfies FindingKind[];

/** An approval this quick can hardly have been read. */
export const HASTY_MS = 5000;
