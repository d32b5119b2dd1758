import { type Ending, runTool, TIMED_OUT, withTimeout } from "./attempt";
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

  /** Runs the tool within the lease. A success that comes after the timeout goes to `onLateSuccess`. */
  async run<Input, Output>(
    tool: Tool<Input, Output>,
    input: Input,
    { idempotency_key: idempotencyKey, metadata }: Grant,
    onLateSuccess: (ending: Ending<Output>) => void,
  ): Promise<Ending<Output>> {
    const leftMs = Math.min(this.timeoutMs, this.askedAt + this.ms - Date.now());
    if (leftMs <= 0) return ended("not_accepted", "The grant came after its lease had run out, so nothing was sent.");
    const { first, settled } = withTimeout(leftMs, (signal) =>
      runTool(tool, input, { idempotencyKey, metadata, signal }),
    );
    const ending = await first;
    if (ending !== TIMED_OUT) return ending;
    settled.then((late) => late.verdict.result === "succeeded" && onLateSuccess(late));
    return ended("timeout_unknown", `No answer within ${leftMs} ms`);
  }
}
