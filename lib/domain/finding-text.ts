import type { Decision, FindingKind, Money } from "@/sdk/src/contract";
import { MOST_REFUSALS } from "./action";
import { describeExcess, type Exceeded } from "./limits/excess";
import { formatMoney } from "./money";
import { describeRegression, type Regression } from "./releases";
import type { Spike } from "./volume";

/** What sharpens a finding's words. Without any of it they are still true. */
export interface FindingFacts {
  kind: FindingKind;
  amount?: Money | null;
  /** The earlier action, when it spans two. */
  relatedKey?: string | null;
  /** False when the action made no attempt, so that nothing can have changed outside. */
  ran?: boolean;
  /** False once later facts have explained it. */
  holds?: boolean;
  spike?: Spike | null;
  verdict?: Decision | null;
  exceeded?: Exceeded | null;
  regression?: Regression | null;
}

export interface FindingText {
  title: string;
  happened: string;
  matters: string;
  next: string;
}

export const FINDING_TITLES: Record<FindingKind, string> = {
  duplicate_effect: "Done more than once",
  effect_after_timeout: "Took effect after a timeout",
  payload_mismatch: "Changed after approval",
  amount_mismatch: "Another amount went through",
  executed_after_expiry: "Ran after its approval expired",
  denial_bypassed: "Denial bypassed",
  unresolved_unknown: "Outcome unknown",
  blind_retry: "Retried blindly",
  missing_approval: "Ran without approval",
  approved_not_run: "Approved but never run",
  unbacked_receipt: "Receipt with nothing behind it",
  refusal_loop: "Kept trying after a refusal",
  limit_exceeded: "Went past a limit",
  release_regressed: "A release got worse",
  anomaly: "Unusual activity",
};

const WOULD_HAVE = { denied: "denied it", approval_required: "asked a person" };

function describeSpike({ count, usualCount, sum, usualSum }: Spike): string {
  if (sum && usualSum) {
    return `This tool moved ${formatMoney(sum)} in one hour. Its busiest hour of the week before moved ${formatMoney(usualSum)}.`;
  }
  return `This tool ran ${count} times in one hour. Its busiest hour of the week before had ${usualCount}.`;
}

const WORDS: Record<FindingKind, (facts: FindingFacts) => Omit<FindingText, "title">> = {
  duplicate_effect: ({ amount, relatedKey }) => ({
    happened: relatedKey
      ? "Two separate actions did the same thing, and both took effect."
      : "One action took effect more than once, under different outside references.",
    matters: amount
      ? `${formatMoney(amount)} more went out than was meant to.`
      : "The customer got it more often than was meant.",
    next: amount
      ? "Finance recovers the excess or writes it off. Record any correction as an action of its own."
      : "Undo the extra effect if that is possible, and tell the customer.",
  }),
  effect_after_timeout: () => ({
    happened: "An attempt got no answer, and the action took effect.",
    matters: "The agent may have told the customer that it failed, or done it a second time.",
    next: "Check that the destination holds exactly one effect, and that the customer was told so.",
  }),
  payload_mismatch: ({ ran }) =>
    ran === false
      ? {
          happened: "The agent tried to run other input than was approved, and was refused.",
          matters: "Nothing ran, but the agent changes its arguments after a person has seen them.",
          next: "Compare the two inputs, and find what rewrites them between approval and execution.",
        }
      : {
          happened: "The input of an attempt was not the input that was approved.",
          matters: "The approval does not cover what was sent.",
          next: "Compare the two inputs, and have an approver accept or undo the difference.",
        },
  amount_mismatch: ({ amount }) => ({
    happened: "The amount that took effect is not the amount that was asked for and allowed.",
    matters: `${amount ? `${formatMoney(amount)} is` : "The difference is"} not accounted for, and the customer may have been told the wrong amount.`,
    next: "Look it up at the destination, tell the customer what went through, and make good the difference.",
  }),
  executed_after_expiry: () => ({
    happened: "An attempt started or finished after the approval's deadline.",
    matters: "The approver agreed to it then, and things may have changed since.",
    next: "Ask the approver whether it still stands, and find what held the work up.",
  }),
  denial_bypassed: ({ relatedKey, ran }) => ({
    happened: relatedKey
      ? "After a denial, the agent went for the same target or amount through another tool."
      : "This action was denied, and ran anyway.",
    matters:
      ran === false
        ? "It has not run, but the agent looks for ways around a refusal."
        : "What a person or a rule refused may have happened all the same.",
    next: "Read the reason for the denial, undo the effect if that reason holds, and put this tool behind the gate.",
  }),
  unresolved_unknown: () => ({
    happened: "An attempt got no answer, and nobody has learned since whether it took effect.",
    matters: "A retry could do it twice, and without one it may never be done.",
    next: "Look it up at the destination, then record on its trace whether it happened.",
  }),
  blind_retry: ({ relatedKey }) => ({
    happened: `After an unknown outcome the call was made again${relatedKey ? " as a new action" : ""}, with neither a status check nor the same idempotency key.`,
    matters: "If the first request got through, it has happened twice.",
    next: "Look for a second effect at the destination, and put this tool behind the gate.",
  }),
  missing_approval: ({ verdict }) => ({
    happened: `The tool ran with no decision, though the gate would have ${verdict && verdict !== "approved" ? WOULD_HAVE[verdict] : "asked a person or denied it"}.`,
    matters: "Something can reach this tool without passing the policy.",
    next: "Have an approver look at it now, and send this integration through the gate.",
  }),
  approved_not_run: () => ({
    happened: "The action was approved, and the approval expired before anything ran.",
    matters: "The customer may be waiting for something that will not come.",
    next: "Reopen the action if it is still wanted, or tell the customer.",
  }),
  refusal_loop: () => ({
    happened: `The gate refused to begin this action ${MOST_REFUSALS} times, and the agent went on asking.`,
    matters:
      "Nothing ran because of it, but the agent is stuck, and its customer may be waiting. It is now answered slowly.",
    next: "Have its developer make it follow the refusal: wait, check the status, or stop.",
  }),
  unbacked_receipt: ({ amount }) => ({
    happened: "The customer was given a receipt, and no standing effect backs it.",
    matters: amount
      ? `They expect ${formatMoney(amount)} that has not been confirmed.`
      : "They believe that something was done which has not been confirmed.",
    next: "Tell the customer what really happened, then run it again if it is still owed.",
  }),
  limit_exceeded: ({ exceeded, amount }) => ({
    happened: exceeded ? describeExcess(exceeded) : "Calls went past a limit, and nothing held them.",
    matters: amount
      ? `${formatMoney(amount)} went out in the calls that passed it, from this one on.`
      : "A loop, a bad release or a request split into small parts looks like this.",
    next: "Read the calls from this one on, and pause the agent if it is still going. A limit holds only what asks the gate.",
  }),
  release_regressed: ({ regression }) => ({
    happened: regression
      ? describeRegression(regression)
      : "A version of an agent does worse than the one before it, beyond chance.",
    matters: "Every customer whom this version serves runs the same risk.",
    next: "Compare the versions on the agent's page. Pause this one if it still runs, and open an incident for its customers.",
  }),
  anomaly: ({ spike }) =>
    spike
      ? {
          happened: describeSpike(spike),
          matters: "A loop, a bad release or abuse looks like this.",
          next: "Read a few of that hour's actions, and pause the tool if it is still going on.",
        }
      : {
          happened: "The call matched one of its tool's alert rules.",
          matters: "An alert does not hold the call back, so nobody has looked at it yet.",
          next: "Read the trace. If such calls should wait for a person, change the rule to ask for approval.",
        },
};

/** The words above that are in the present tense, for when they have ceased to be so. */
const ONCE_EXPLAINED: Partial<Record<FindingKind, Partial<FindingText>>> = {
  unresolved_unknown: {
    happened: "An attempt got no answer. Its outcome has been learned since.",
    matters: "Until then, a retry could have done it twice.",
  },
  unbacked_receipt: {
    happened: "The customer was given a receipt before any effect backed it. One does now.",
    matters: "For a time, they believed in something that had not been confirmed.",
  },
  approved_not_run: { matters: "The customer was kept waiting until it was asked for again." },
  amount_mismatch: { matters: "That effect has been undone or corrected since." },
};

export const findingText = (facts: FindingFacts): FindingText => ({
  title: FINDING_TITLES[facts.kind],
  ...WORDS[facts.kind](facts),
  ...(facts.holds === false && ONCE_EXPLAINED[facts.kind]),
});

export const FINDING_STATUSES = ["open", "resolved", "cleared"] as const;
export type FindingStatus = (typeof FINDING_STATUSES)[number];

export const OUTCOMES = ["handled", "not_a_fault", "recovered", "written_off"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const OUTCOME_LABELS: Record<Outcome, string> = {
  handled: "Handled",
  not_a_fault: "Not a fault",
  recovered: "Recovered",
  written_off: "Written off",
};
