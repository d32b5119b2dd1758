import { TIMED_OUT, withTimeout } from "./attempt";
import { type ActionReply, type CheckRequest, type CheckStatus, LIMITS } from "./contract";
import { describeError } from "./errors";
import { recordable } from "./payload";
import type { Status, Tool } from "./tool";

const ANSWERS: readonly unknown[] = ["found", "not_found", "unavailable", "pending", "rejected"];

const unavailable = (reason: string): Status => ({ status: "unavailable", reason });

/** Asks the destination about an action. Anything short of a clear answer is `unavailable`, never `not_found`. */
export async function askDestination<Input, Output>(
  { check, timeoutMs = LIMITS.defaultLeaseMs }: Tool<Input, Output>,
  input: Input,
  action: ActionReply,
): Promise<Status> {
  if (!check) return unavailable("This tool has no status check.");
  const inquiry = {
    idempotencyKey: action.idempotency_key ?? "",
    metadata: { trace_id: action.trace_id ?? action.action_id, action_id: action.action_id },
    reference: action.attempts.at(-1)?.external_reference ?? undefined,
    reopened: action.attempts.slice(0, -1).some(({ result }) => result === "rejected"),
  };
  try {
    const answer = await withTimeout(timeoutMs, async (signal) => check(input, { ...inquiry, signal })).first;
    if (answer === TIMED_OUT) return unavailable(`The status check got no answer within ${timeoutMs} ms.`);
    return ANSWERS.includes(answer?.status) ? answer : unavailable("The status check returned no status.");
  } catch (error) {
    return unavailable(`The status check failed: ${describeError(error)}`);
  }
}

export function checkRequest(status: CheckStatus, { reference, requestId, output, reason }: Status): CheckRequest {
  return {
    status,
    reason,
    external_reference: reference,
    external_request_id: requestId,
    output: output === undefined ? undefined : recordable(output),
  };
}
