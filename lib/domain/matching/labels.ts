import type { LoosePart } from "./loose-ends";
import type { LineOutcome, MatchedBy } from "./model";
import type { ControlPart } from "./totals";

export const PART_LABELS: Record<ControlPart, string> = {
  matched: "Matched",
  duplicate: "Duplicate",
  amount_differs: "Amount differs",
  only_at_provider: "Only at provider",
  only_in_log: "Only in log",
  failed: "Refunds that failed",
  reversed: "Returned",
  reversal_unmatched: "Returned, not in the log",
  outside_period: "Outside the period",
  repeated: "Repeated rows",
  unknown: "Unknown types",
  other: "Not refunds",
};

export const OUTCOME_MEANINGS: Record<LineOutcome, string> = {
  matched: "The provider and the log agree on these refunds.",
  duplicate: "A further refund for an action that already has one. Each opens a case.",
  amount_differs: "The provider paid another amount than the agent asked for.",
  only_at_provider: "No agent is known to have made these. Most are refunds that staff made by hand.",
  only_in_log: "The log says that these were paid in the period, and the statement has no row for them.",
  failed: "The provider gave these back within the period, so they count in no total.",
  reversed: "The money of failed refunds, coming back. Their effects are reversed, and any receipt is flagged.",
  reversal_unmatched: "Failures of refunds that the log does not know.",
  outside_period: "Refunds dated before or after the period. They were not matched.",
};

export const MATCHED_BY_LABELS: Record<MatchedBy, string> = {
  reference: "Reference",
  action_id: "Action id",
  payment: "Payment and amount",
  pair: "Confirmed pair",
};

export const LOOSE_LABELS: Record<LoosePart | ControlPart, string> = { ...PART_LABELS, unreadable: "Unreadable" };
