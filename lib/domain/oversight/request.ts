import type { Action } from "../action";
import { stillNeeded } from "../approvers";
import { type Cause, type Envelope, msBetween, type Time, timeOf } from "../envelope";
import { inOrder } from "../order";

// What became of an action that needed a person. Its row keeps this, so that oversight reads no event.

/** `unused` was approved and then expired. `unheeded` ran while it still waited, which only a reported call can. */
export const ANSWERS = [
  "approved",
  "edited",
  "denied",
  "expired",
  "unused",
  "replaced",
  "unheeded",
  "waiting",
] as const;
export type Answer = (typeof ANSWERS)[number];

export interface Vote {
  vote: "approved" | "denied" | "edited" | "withdrew";
  /** Only the agent's report says so. No member decided it here. */
  reported: boolean;
  /** Since the request. Absent if there was none, or no time was recorded. */
  waitedMs?: number;
  by: string;
}

/** `stopped`: nobody was asked, and a person stepped in. `reported`: the agent says that it asked by itself. */
export type AskCause = Cause | "stopped" | "reported";

export interface RequestColumns {
  answer: Answer | null;
  /** Its cause and, after a space, the id of the rule or limit. */
  askedFor: string | null;
  votes: string[] | null;
}

/** Four parts with spaces between them, which SQL can split. Only the last may hold a space itself. */
const voteText = ({ vote, reported, waitedMs, by }: Vote): string => `${vote} ${reported} ${waitedMs ?? ""} ${by}`;

export function voteIn(text: string): Vote {
  const [vote, reported, waited, ...by] = text.split(" ");
  return {
    vote: vote as Vote["vote"],
    reported: reported === "true",
    waitedMs: waited ? Number(waited) : undefined,
    by: by.join(" "),
  };
}

function votesIn(action: Action, events: readonly Envelope[]): Vote[] {
  const votes: Vote[] = [];
  let askedAt: Time | undefined;
  let edit: Envelope<"action.proposed"> | undefined;
  for (const event of events) {
    const reported = event.source === "reported";
    if (event.event_type === "policy.decided" && event.decision === "approval_required") {
      askedAt = event.occurred_at;
    } else if (event.event_type === "action.proposed" && event.source === "person" && event.supersedes_key) {
      edit = event;
      votes.push({ vote: "edited", reported, by: event.by ?? "" });
    } else if (event.event_type === "approval.withdrawn") {
      votes.push({ vote: "withdrew", reported, by: event.by ?? "" });
    } else if (event.event_type === "approval.granted" || event.event_type === "approval.denied") {
      const vote = event.event_type === "approval.granted" ? "approved" : "denied";
      const isPartOfEdit = edit !== undefined && edit.by === event.by && edit.recorded_at === event.recorded_at;
      // On a gated action a report can only deny.
      if (isPartOfEdit || (action.gated && reported && vote === "approved")) continue;
      const waitedMs = askedAt && event.occurred_at && Math.max(0, msBetween(askedAt, timeOf(event)));
      votes.push({ vote, reported, waitedMs, by: event.approver?.id ?? event.by ?? "" });
    }
  }
  return votes;
}

function answerOf({ permission, denial, approvalUnused, state }: Action, events: readonly Envelope[]): Answer {
  switch (permission.status) {
    case "approved":
      return "approved";
    case "denied":
      return denial?.byPerson ? "denied" : "replaced";
    case "invalidated":
      return events.some((event) => event.event_type === "approval.invalidated" && event.code === "edited")
        ? "edited"
        : "replaced";
    case "expired":
      if (permission.approvals.length === 0 || stillNeeded(permission) > 0) return "expired";
      return approvalUnused ? "unused" : "approved";
    default:
      return state === "awaiting_approval" ? "waiting" : "unheeded";
  }
}

function askedFor(action: Action, events: readonly Envelope[]): string {
  for (const event of events) {
    if (event.event_type !== "policy.decided" || event.decision !== "approval_required") continue;
    const cause: AskCause = event.source === "reported" ? "reported" : (event.cause ?? "rule");
    return `${cause} ${event.policy_rule ?? ""}`;
  }
  return action.gated ? "stopped " : `reported ${action.permission.rule ?? ""}`;
}

const NO_REQUEST: RequestColumns = { answer: null, askedFor: null, votes: null };

export function requestColumns(action: Action, logged: readonly { envelope: Envelope }[]): RequestColumns {
  if (!action.permission.needsPerson) return NO_REQUEST;
  const events = inOrder(logged.map(({ envelope }) => envelope));
  const votes = votesIn(action, events).map(voteText);
  return {
    answer: answerOf(action, events),
    askedFor: askedFor(action, events),
    votes: votes.length > 0 ? votes : null,
  };
}
