import type { Ending } from "./attempt";
import type { ActionReply, Json, JsonObject, OutcomeReply } from "./contract";
import { redactText } from "./redact";
import { editNote, NO_CLAIM, PENDING, sentences, UNKNOWN } from "./words";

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

const identity = ({ action_id, edits }: Pick<ActionReply, "action_id" | "edits">) => ({
  action_id,
  ...(edits && { edits }),
});

/** The outcome by the tool's own word, for when the gate has not heard of it. */
export function outcomeOfEnding<Output>(
  action: Pick<ActionReply, "action_id" | "edits">,
  ending: Ending<Output>,
): Outcome<Output> {
  const base = identity(action);
  const error = ending.verdict.error && redactText(ending.verdict.error).shown;
  const { result, reference = null, fix } = ending.verdict;
  if (result === "succeeded") {
    const output = ("output" in ending ? ending.output : undefined) as Output;
    return {
      status: "done",
      ...base,
      replayed: false,
      reference,
      output,
      message: sentences("Done", editNote(action.edits)),
    };
  }
  if (result === "pending") return { status: "pending", ...base, waiting_for: "destination", message: PENDING };
  if (result === "timeout_unknown") return { status: "unknown", ...base, message: sentences(error, UNKNOWN) };
  const message = sentences("It did not take effect", error, fix);
  return { status: "failed", ...base, retryable: result !== "rejected", ...(fix && { fix }), message };
}

/** The outcome by the gate's word. `ending` is this call's last attempt, if it made one. */
export function outcomeOf<Output>(
  action: ActionReply,
  ending?: Ending<Output>,
  told: OutcomeReply = action.outcome,
): Outcome<Output> {
  if (told.status !== "done") return { ...told, ...identity(action) } as Outcome<Output>;
  const reference = told.reference ?? null;
  if (ending?.verdict.result === "succeeded") {
    return outcomeOfEnding(action, { ...ending, verdict: { result: "succeeded", reference: reference ?? undefined } });
  }
  const message = ending
    ? sentences("Done: a status check confirmed it", action.consequence, editNote(action.edits))
    : told.message;
  return { status: "done", ...identity(action), replayed: true, reference, output: action.output, message };
}

export const blocked = (actionId: string | undefined): Outcome<never> => ({
  status: "blocked",
  ...(actionId && { action_id: actionId }),
  message: `This call was not run, because Deedbook, which must allow it, is not answering. Try again later. ${NO_CLAIM}`,
});
