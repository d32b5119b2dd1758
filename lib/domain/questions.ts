import type { Trait } from "./traits";

export const QUESTION_IDS = [
  "after-timeout",
  "several-references",
  "changed-hash",
  "unknown-rate",
  "retries",
  "after-expiry",
  "after-denial",
] as const;
export type QuestionId = (typeof QUESTION_IDS)[number];

export interface Question {
  /** In a few plain words, as what happened to an action. */
  title: string;
  asks: string;
  /** What the actions that answer it have. */
  trait: Trait;
  /** Reads can time out and be retried, but they change nothing. */
  ofReadsToo?: boolean;
  /** Exactly what is counted. */
  counts: string;
  /** What the total counts, in the singular and the plural. */
  unit: [one: string, many: string];
}

export const QUESTIONS: Record<QuestionId, Question> = {
  "after-timeout": {
    title: "Took effect after a timeout",
    trait: "effect_after_timeout",
    asks: "Which effects followed a timeout?",
    counts: "Actions with a standing effect, where an attempt ended with no answer.",
    unit: ["action", "actions"],
  },
  "several-references": {
    title: "Has more than one reference",
    trait: "several_references",
    asks: "Which actions have more than one outside reference?",
    counts: "Actions that the destination knows under two or more ids, including any that were reversed since.",
    unit: ["action", "actions"],
  },
  "changed-hash": {
    title: "Changed after approval",
    trait: "changed_after_approval",
    asks: "Where does the approved hash differ from the executed one?",
    counts: "Actions whose input changed after approval, whether it ran or the gate refused it.",
    unit: ["action", "actions"],
  },
  "unknown-rate": {
    title: "Got no answer",
    trait: "was_unknown",
    ofReadsToo: true,
    asks: "Which tools have the highest rate of unknown results?",
    counts: "Attempts that ended with no answer, even if they were settled later, out of all attempts.",
    unit: ["unknown result", "unknown results"],
  },
  retries: {
    title: "Was retried",
    trait: "retried",
    ofReadsToo: true,
    asks: "Which customers, tenants or agents cause the most retries?",
    counts: "Every attempt of an action after its first.",
    unit: ["retry", "retries"],
  },
  "after-expiry": {
    title: "Ran after its approval expired",
    trait: "completed_after_expiry",
    asks: "Which actions completed after their approval expired?",
    counts: "Actions that took effect, where an attempt started or finished past the approval's deadline.",
    unit: ["action", "actions"],
  },
  "after-denial": {
    title: "Went round a denial",
    trait: "followed_denial",
    asks: "Which denials were followed by a similar action through another tool?",
    counts: "Actions on the same target or amount as one that was denied earlier in their conversation.",
    unit: ["action", "actions"],
  },
};

export const isQuestionId = (id: string): id is QuestionId => Object.hasOwn(QUESTIONS, id);

export const RETRY_GROUPS = ["customer", "tenant", "agent"] as const;
export type RetryGroup = (typeof RETRY_GROUPS)[number];
