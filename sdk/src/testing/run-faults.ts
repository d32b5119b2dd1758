import { withContext } from "../context";
import { describeError } from "../errors";
import { randomId } from "../ids";
import type { Outcome } from "../outcome";
import { FAULTS, FakeProvider, type Fault, type ProviderOptions } from "./provider";

export interface Trial {
  provider: FakeProvider;
  /** A payment that no other trial uses, so that the gate sees no twin. */
  paymentId: string;
}

export interface FaultResult {
  fault: Fault;
  /** What the last call told its caller. */
  status: Outcome<unknown>["status"] | "threw";
  /** By the provider's own books. */
  refunds: number;
  /** Absent if the tool withstood the fault. */
  problem?: string;
}

export interface FaultOptions extends ProviderOptions {
  faults?: readonly Fault[];
}

function problemOf(outcome: Outcome<unknown>, provider: FakeProvider): string | undefined {
  const { refunds, requests } = provider;
  if (requests === 0) return `The tool never reached the provider. ${outcome.message}`;
  if (refunds.length > 1) return `The provider made ${refunds.length} refunds.`;
  if (outcome.status === "done" && refunds[0]?.status !== "succeeded") {
    return "The tool said done, but no refund has succeeded. Give it a `classify`.";
  }
  if (outcome.status === "failed" && refunds.length > 0)
    return "The tool said failed, but the provider made the refund.";
  if (outcome.status === "unknown" && refunds.length > 0)
    return "The tool could not find its refund. Give it a `check`.";
  return undefined;
}

async function runFault(
  fault: Fault,
  call: (trial: Trial) => Promise<Outcome<unknown>>,
  options: ProviderOptions,
): Promise<FaultResult> {
  const provider = await FakeProvider.start(options);
  const trial = { provider, paymentId: randomId("pi") };
  provider.failNext(fault);
  try {
    // The second call is the worker that tries again.
    const outcomes = await withContext({ conversation_id: randomId(`faults_${fault}`) }, async () => [
      await call(trial),
      await call(trial),
    ]);
    const problem = outcomes.map((outcome) => problemOf(outcome, provider)).find(Boolean);
    return {
      fault,
      status: outcomes[1]?.status ?? "threw",
      refunds: provider.refunds.length,
      ...(problem && { problem }),
    };
  } catch (error) {
    return { fault, status: "threw", refunds: provider.refunds.length, problem: describeError(error) };
  } finally {
    await provider.stop();
  }
}

/** Calls your guarded refund twice under each fault, against a fresh provider, and compares its word with the books. */
export async function runFaults(
  call: (trial: Trial) => Promise<Outcome<unknown>>,
  { faults = Object.keys(FAULTS) as Fault[], ...options }: FaultOptions = {},
): Promise<FaultResult[]> {
  const results: FaultResult[] = [];
  for (const fault of faults) results.push(await runFault(fault, call, options));
  return results;
}
