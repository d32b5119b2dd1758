import type { FindingKind } from "@/sdk/src/contract";

/** The lower, the worse. Within a tier, the larger amount comes first. */
export const HARM_TIERS: Record<FindingKind, number> = {
  // It is still doing harm.
  release_regressed: 0,
  // The wrong thing reached a customer.
  duplicate_effect: 1,
  amount_mismatch: 1,
  unbacked_receipt: 1,
  // Something may have reached one.
  unresolved_unknown: 2,
  // A safeguard was passed.
  denial_bypassed: 3,
  payload_mismatch: 3,
  missing_approval: 3,
  executed_after_expiry: 3,
  limit_exceeded: 3,
  // A customer may be waiting.
  approved_not_run: 4,
  refusal_loop: 4,
  // A risk was run.
  blind_retry: 5,
  effect_after_timeout: 5,
  anomaly: 5,
};
