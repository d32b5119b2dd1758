import { AsyncLocalStorage } from "node:async_hooks";
import type { FinishRequest } from "./contract";
import { describeError } from "./errors";
import { recordable } from "./payload";
import type { RunningAttempt, Tool } from "./tool";
import { ToolError, type Verdict, verdictOfHttp } from "./verdict";

/** How one run of a tool ended. */
export type Ending<Output> = { verdict: Verdict } & ({ output: Output } | { error: unknown });

const running = new AsyncLocalStorage<RunningAttempt>();

/** The attempt under way, for a tool whose signature belongs to a framework. */
export function currentAttempt(): RunningAttempt {
  const attempt = running.getStore();
  if (!attempt) throw new Error("currentAttempt() works only inside a guarded tool.");
  return attempt;
}

const UNKNOWN: Verdict = { result: "timeout_unknown" };

/** A classifier that throws has classified nothing. */
function ask<Subject>(classify: ((subject: Subject) => Verdict | undefined) | undefined, subject: Subject) {
  try {
    return classify?.(subject);
  } catch (error) {
    return { ...UNKNOWN, error: `The reply could not be classified: ${describeError(error)}` };
  }
}

const verdictOfOutput = (output: unknown): Verdict =>
  output instanceof Response
    ? verdictOfHttp(output.status, output.headers.get("retry-after"))
    : { result: "succeeded" };

/** Runs the tool once. It never rejects. */
export async function runTool<Input, Output>(
  tool: Tool<Input, Output>,
  input: Input,
  attempt: RunningAttempt,
): Promise<Ending<Output>> {
  try {
    const output = await running.run(attempt, () => tool.run(input, attempt));
    return { output, verdict: ask(tool.classify, output) ?? verdictOfOutput(output) };
  } catch (error) {
    const verdict = error instanceof ToolError ? error.verdict : (ask(tool.classifyError, error) ?? UNKNOWN);
    return { error, verdict: { ...verdict, error: verdict.error ?? describeError(error) } };
  }
}

export const TIMED_OUT = Symbol("timed out");

/** Starts `work` and waits at most `ms` for it. `settled` goes on, for those who care about a late answer. */
export function withTimeout<Value>(
  ms: number,
  work: (signal: AbortSignal, stopClock: () => void) => Promise<Value>,
): { first: Promise<Value | typeof TIMED_OUT>; settled: Promise<Value> } {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const timedOut = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = setTimeout(() => {
      resolve(TIMED_OUT);
      controller.abort(new DOMException(`No answer within ${ms} ms`, "TimeoutError"));
    }, ms);
  });
  const stopClock = () => clearTimeout(timer);
  const settled = work(controller.signal, stopClock);
  return { first: Promise.race([timedOut, settled]).finally(stopClock), settled };
}

export const queuedAs = (reference: string | undefined): Ending<never> => ({
  error: undefined,
  verdict: { result: "pending", reference },
});

export function reportOf(ending: Ending<unknown>): FinishRequest {
  const { result, reference, requestId, httpStatus, error, fix, retryAfterMs } = ending.verdict;
  return {
    result,
    external_reference: reference,
    external_request_id: requestId,
    http_status: httpStatus,
    error: error === undefined ? undefined : recordable(error),
    fix,
    retry_after_ms: retryAfterMs === undefined ? undefined : Math.ceil(retryAfterMs),
    output: "output" in ending ? recordable(ending.output) : undefined,
  };
}
