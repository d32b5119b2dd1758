import { type Ending, queuedAs, reportOf, runTool } from "./attempt";
import { contextIn, inContext, withContext } from "./context";
import { derivedId, randomId } from "./ids";
import type { Link } from "./link";
import { recordable } from "./payload";
import { markSpan } from "./span";
import { type CallOptions, credentialOf, type Tool } from "./tool";

/** Runs a tool once, untouched, and records it. Nothing here waits for Deedbook or can fail because of it. */
export async function observeCall<Input, Output>(
  { outbox }: Link,
  tool: Tool<Input, Output>,
  input: Input,
  { callId, waitMs, signal, request, interpretation, compensates, ...options }: CallOptions,
): Promise<{ actionId: string; ending: Ending<Output> }> {
  const actionId = options.action_id ?? randomId("act");
  const context = inContext(options);
  const traceId = context.trace_id ?? actionId;
  const common = { ...context, ...tool.name, action_id: actionId };
  const ofAttempt = { ...common, attempt_id: randomId("att") };
  markSpan("action_id", actionId);
  markSpan("attempt_id", ofAttempt.attempt_id);
  const recorded = recordable(input);
  const event_id = derivedId("ev", actionId, "proposed");
  outbox.record({
    ...common,
    event_id,
    event_type: "action.proposed",
    input: recorded,
    request,
    interpretation,
    compensates,
  });
  outbox.record({
    ...ofAttempt,
    event_type: "tool.attempt.started",
    input: recorded,
    destination: tool.destination,
    credential_id: credentialOf(tool),
  });

  // The key is recorded only if the tool took it, or a blind retry would pass for a safe one.
  let keyTaken: string | undefined;
  const finish = (how: Ending<Output>) => {
    const report = { ...reportOf(how), input: recorded, idempotency_key: keyTaken };
    outbox.record({ ...ofAttempt, ...report, event_type: "tool.attempt.finished" });
  };
  const ending = await withContext(contextIn(context), () =>
    runTool(tool, input, {
      get idempotencyKey() {
        keyTaken = derivedId("dk", actionId, recorded);
        return keyTaken;
      },
      metadata: { trace_id: traceId, action_id: actionId },
      signal: signal ?? new AbortController().signal,
      queued: async (reference) => finish(queuedAs(reference)),
    }),
  );
  finish(ending);
  return { actionId, ending };
}
