import type { ActionReply, OutcomeReply } from "@/sdk/src/contract";
import { editNote, NO_CLAIM, PENDING, sentences, UNKNOWN } from "@/sdk/src/words";

const RECHECK_MS = 1000;

type Facts = Omit<ActionReply, "outcome">;

/** What a client tells its caller if it stops here. `error` is the last attempt's. */
export function outcomeReply(action: Facts, error: string | undefined): OutcomeReply {
  const later = action.retry_after_ms === null ? {} : { retry_after_ms: action.retry_after_ms };
  // An attempt that only its idempotency key had ruled out is in doubt again once that key lapses.
  const inDoubt = action.next === "check_status" && action.state !== "pending";
  switch (inDoubt ? "unknown" : action.state) {
    case "completed":
    case "reconciled": {
      const lead = "This was already done, and was not run again";
      const reference = action.effects[0]?.external_reference ?? null;
      return { status: "done", reference, message: sentences(lead, action.consequence, editNote(action.edits)) };
    }
    case "awaiting_approval": {
      const lead = "Not run yet: a person must approve it. Make the same call again once they have";
      return { status: "pending", waiting_for: "approval", message: sentences(lead, action.reason, NO_CLAIM) };
    }
    case "started": {
      const message = sentences("It is being run now. Make the same call again to get its result", NO_CLAIM);
      return { status: "pending", waiting_for: "attempt", ...later, message };
    }
    case "pending":
      return { status: "pending", waiting_for: "destination", ...later, message: PENDING };
    case "unknown": {
      if (action.kind === "read") {
        return { status: "failed", retryable: true, message: sentences("The read failed", error) };
      }
      const review = action.next === "review" ? "A person has been asked to find out" : undefined;
      return { status: "unknown", ...later, message: sentences(error, UNKNOWN, review) };
    }
    case "denied":
      return denial(action, action.reason);
    case "expired":
      return { status: "expired", message: "Not run: the approval expired. Reopen the action to ask again." };
    case "superseded": {
      const message = "Not run: a request with other input has replaced this one.";
      return { status: "superseded", successor_id: action.successor_id, message };
    }
    default: {
      const lead = action.state === "reversed" ? "It took effect, but was then reversed" : "It did not take effect";
      const fix = action.fix ? { fix: action.fix } : {};
      const message = sentences(lead, error, action.fix);
      return { status: "failed", retryable: action.next !== "stop", ...fix, ...later, message };
    }
  }
}

function denial({ approvals }: Facts, reason: string | null): OutcomeReply {
  // A rule's reason may be an instruction, such as to look the order up first.
  const again = approvals.needed === 0 ? "If that reason no longer holds, the same call may be made again" : undefined;
  return { status: "denied", message: sentences("Denied", reason, "Do not try another way", again) };
}

/** The action as a refused caller should see it, with an `outcome` if that caller can do no more. */
export function refusalReply(
  action: ActionReply,
  { code, message }: { code: string; message: string },
  ofProposal: boolean,
): { action: ActionReply; outcome?: OutcomeReply } {
  // A key without the scope is denied, though the action stands for a key that has it.
  if (code === "denied")
    return { action, outcome: action.state === "denied" ? action.outcome : denial(action, message) };
  if (ofProposal && code === "already_completed") {
    // Not `failed`, which would invite a second try at what may be the same thing in other words.
    const taken = "Not run: this action has already taken effect, with other input than this call's";
    return { action, outcome: { status: "denied", message: sentences(taken, "Do not try another way") } };
  }
  // The id is taken by other input. A status check made with this input would ask about the wrong thing.
  if (ofProposal && code !== "payload_changed" && code !== "superseded") return { action, outcome: action.outcome };
  if (code !== "check_status_first") return { action };
  // The destination may forget the key during this very attempt, which `next` cannot foresee.
  const inDoubt: Facts = { ...action, next: "check_status", retry_after_ms: action.retry_after_ms ?? RECHECK_MS };
  return { action: { ...inDoubt, outcome: outcomeReply(inDoubt, undefined) } };
}
