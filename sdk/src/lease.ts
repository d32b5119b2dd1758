import { type Ending, queuedAs, runTool, TIMED_OUT, withTimeout } from "./attempt";
import { type Grant, LIMITS } from "./contract";
import type { Tool } from "./tool";

/** The lease outlasts the timeout by this much at most, so that the attempt's own report arrives first. */
const MARGIN_MS = 2000;

export const ended = (result: "not_accepted" | "timeout_unknown", error: string): Ending<never> => ({
  error,
  verdict: { result, error },
});

/** The time that one attempt has. It is counted from before the gate is asked, so no clocks need agree. */
export class Lease {
  readonly ms: number;
  private readonly askedAt = Date.now();

  constructor(private readonly timeoutMs: number = LIMITS.defaultLeaseMs) {
    this.ms = Math.min(Math.ceil(timeoutMs + Math.min(timeoutMs, MARGIN_MS)), LIMITS.maxLeaseMs);
  }

  /** Runs the tool within the lease. `report` hears that the call is queued, or of a success after the timeout. */
  async run<Input, Output>(
    tool: Tool<Input, Output>,
    input: Input,
    { idempotency_key: idempotencyKey, metadata }: Grant,
    report: (ending: Ending<Output>) => Promise<unknown>,
  ): Promise<Ending<Output>> {
    const leftMs = Math.min(this.timeoutMs, this.askedAt + this.ms - Date.now());
    if (leftMs <= 0) return ended("not_accepted", "The grant came after its lease had run out, so nothing was sent.");
    const { first, settled } = withTimeout(leftMs, (signal, stopClock) => {
      const queued = async (reference?: string) => {
        // After the timeout a retry may have begun, and the attempt stays as it was reported.
        if (signal.aborted) return;
        stopClock();
        await report(queuedAs(reference));
      };
      return runTool(tool, input, { idempotencyKey, metadata, signal, queued });
    });
    const ending = await first;
    if (ending !== TIMED_OUT) return ending;
    settled.then((late) => late.verdict.result === "succeeded" && report(late));
    return ended("timeout_unknown", `No answer within ${leftMs} ms`);
  }
}
