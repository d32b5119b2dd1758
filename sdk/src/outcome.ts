import type { Ending } from "./attempt";
import type { ActionReply, Json, JsonObject } from "./contract";
import { redactText } from "./redact";

interface Told {
  /** What happened and what to do next, in words for a model or a log. */
  message: string;
}

interface OfAction extends Told {
  action_id: string;
  /** What an approver changed in the input, by path. */
  edits?: JsonObject;
}

interface Done extends OfAction {
  status: "done";
  reference: string | null;
}

/** How a guarded call ended. It is safe to hand to a model as it is. */
export type Outcome<Output> =
  /** The tool ran in this call, and `output` is what it returned. */
  | (Done & { replayed: false; output: Output })
  /** It had taken effect before. `output` is the stored, redacted result. */
  | (Done & { replayed: true; output: Json })
  | (OfAction & { status: "pending"; waiting_for: "approval" | "attempt" | "destination"; retry_after_ms?: number })
  /** It may or may not have taken effect. */
  | (OfAction & { status: "unknown"; retry_after_ms?: number })
  /** It did not take effect. */
  | (OfAction & { status: "failed"; retryable: boolean; fix?: string; retry_after_ms?: number })
  | (OfAction & { status: "denied" | "expired" })
  | (OfAction & { status: "superseded"; successor_id: string | null })
  /** Deedbook is down, so this call did not run the tool. */
  | (Told & { status: "blocked"; action_id?: string });

const NO_CLAIM = "Do not tell the customer that it is done.";
const UNKNOWN = `It may or may not have taken effect. Do not try another way; the same call is safe to repeat. ${NO_CLAIM}`;
const PENDING = `The destination has accepted it, but it is not final. ${NO_CLAIM}`;

const sentences = (...parts: (string | null | undefined)[]): string =>
  parts.flatMap((part) => (part ? [/[.!?]$/.test(part) ? part : `${part}.`] : [])).join(" ");

const errorOf = (ending: Ending<unknown> | undefined): string | undefined =>
  ending?.verdict.error && redactText(ending.verdict.error).shown;

function identity({ action_id, edits }: Pick<ActionReply, "action_id" | "edits">) {
  const changes = Object.entries(edits ?? {}).map(([path, value]) => `${path} to ${JSON.stringify(value)}`);
  const note = changes.length > 0 ? `The approver changed ${changes.join(", ")}` : undefined;
  return { base: { action_id, ...(edits && { edits }) }, note };
}

/** The outcome by the tool's own word, for when the gate has not heard of it. */
export function outcomeOfEnding<Output>(
  action: Pick<ActionReply, "action_id" | "edits">,
  ending: Ending<Output>,
): Outcome<Output> {
  const { base, note } = identity(action);
  const { result, reference = null, fix } = ending.verdict;
  if (result === "succeeded") {
    const output = ("output" in ending ? ending.output : undefined) as Output;
    return { status: "done", ...base, replayed: false, reference, output, message: sentences("Done", note) };
  }
  if (result === "pending") return { status: "pending", ...base, waiting_for: "destination", message: PENDING };
  if (result === "timeout_unknown") return { status: "unknown", ...base, message: sentences(errorOf(ending), UNKNOWN) };
  const message = sentences("It did not take effect", errorOf(ending), fix);
  return { status: "failed", ...base, retryable: result !== "rejected", ...(fix && { fix }), message };
}

/** The outcome by the gate's word. `ending` is this call's last attempt, if it made one. */
export function outcomeOf<Output>(action: ActionReply, ending?: Ending<Output>): Outcome<Output> {
  const { base, note } = identity(action);
  const later = action.retry_after_ms === null ? {} : { retry_after_ms: action.retry_after_ms };
  // An attempt that only its idempotency key had ruled out is in doubt again once that key lapses.
  const inDoubt = action.next === "check_status" && action.state !== "pending";
  switch (inDoubt ? "unknown" : action.state) {
    case "completed":
    case "reconciled": {
      const reference = action.effects[0]?.external_reference ?? null;
      if (ending?.verdict.result === "succeeded") {
        return outcomeOfEnding(action, {
          ...ending,
          verdict: { result: "succeeded", reference: reference ?? undefined },
        });
      }
      const lead = ending ? "Done: a status check confirmed it" : "This was already done, and was not run again";
      const message = sentences(lead, action.consequence, note);
      return { status: "done", ...base, replayed: true, reference, output: action.output, message };
    }
    case "awaiting_approval": {
      const lead = "Not run yet: a person must approve it. Make the same call again once they have";
      return { status: "pending", ...base, waiting_for: "approval", message: sentences(lead, action.reason, NO_CLAIM) };
    }
    case "started": {
      const message = sentences("It is being run now. Make the same call again to get its result", NO_CLAIM);
      return { status: "pending", ...base, waiting_for: "attempt", ...later, message };
    }
    case "pending":
      return { status: "pending", ...base, waiting_for: "destination", ...later, message: PENDING };
    case "unknown": {
      if (action.kind === "read") {
        return { status: "failed", ...base, retryable: true, message: sentences("The read failed", errorOf(ending)) };
      }
      const review = action.next === "review" ? "A person has been asked to find out" : undefined;
      return { status: "unknown", ...base, ...later, message: sentences(errorOf(ending), UNKNOWN, review) };
    }
    case "denied": {
      // A rule's reason may be an instruction, such as to look the order up first.
      const again =
        action.approvals.needed === 0 ? "If that reason no longer holds, the same call may be made again" : undefined;
      return {
        status: "denied",
        ...base,
        message: sentences("Denied", action.reason, "Do not try another way", again),
      };
    }
    case "expired":
      return { status: "expired", ...base, message: "Not run: the approval expired. Reopen the action to ask again." };
    case "superseded": {
      const message = "Not run: a request with other input has replaced this one.";
      return { status: "superseded", ...base, successor_id: action.successor_id, message };
    }
    default: {
      const lead = action.state === "reversed" ? "It took effect, but was then reversed" : "It did not take effect";
      const fix = action.fix ? { fix: action.fix } : {};
      const message = sentences(lead, errorOf(ending), action.fix);
      return { status: "failed", ...base, retryable: action.next !== "stop", ...fix, ...later, message };
    }
  }
}

export const blocked = (actionId: string | undefined): Outcome<never> => ({
  status: "blocked",
  ...(actionId && { action_id: actionId }),
  message: `This call was not run, because Deedbook, which must allow it, is not answering. Try again later. ${NO_CLAIM}`,
});

/** Not `failed`, which would invite a second try at what may be the same thing in other words. */
export const takenByOtherInput = (actionId: string): Outcome<never> => ({
  status: "denied",
  action_id: actionId,
  message: "Not run: this action has already taken effect, with other input than this call's. Do not try another way.",
});
