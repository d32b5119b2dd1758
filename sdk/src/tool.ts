import type { Context } from "./context";
import type { ActionReply, CheckStatus, ProposeRequest } from "./contract";
import type { Outcome } from "./outcome";
import type { ToolName } from "./tool-rules";
import type { Verdict } from "./verdict";

export type Mode = "gate" | "observe";

/** What a tool should pass on to its destination. */
export interface Attempt {
  /** The same for every attempt of one action, until it is reopened after a rejection. */
  idempotencyKey: string;
  /** Store this with the effect, so that a status check and a statement can find it. */
  metadata: { trace_id: string; action_id: string };
  /** Aborts when `timeoutMs` has passed. */
  signal: AbortSignal;
}

export interface RunningAttempt extends Attempt {
  /** Says that the destination has queued the call, under this id. It is `pending`, with no timeout, until it ends. */
  queued(reference?: string): Promise<void>;
}

export type Run<Input, Output> = (input: Input, attempt: RunningAttempt) => Output | PromiseLike<Output>;

/** The earlier attempt that a status check asks about. */
export interface Inquiry extends Attempt {
  /** The destination's id for the effect, if it answered "pending". */
  reference: string | undefined;
  /** An earlier attempt was rejected, so a failure that the destination holds for this action may be that one's. */
  reopened?: boolean;
}

export interface Status {
  /** `pending`: the destination has it, but it is not final. `rejected`: it had it, and it came to nothing. */
  status: CheckStatus | "pending" | "rejected";
  reference?: string | undefined;
  requestId?: string | undefined;
  output?: unknown;
  reason?: string | undefined;
}

export interface GuardOptions<Input, Output> {
  /** Asks the destination whether an attempt took effect. Without it, a person resolves each unknown outcome. */
  check?: (input: Input, inquiry: Inquiry) => Status | PromiseLike<Status>;
  /** For replies that are not plain successes. By default whatever is returned, bar a failed `Response`, succeeded. */
  classify?: (output: Output) => Verdict | undefined;
  /** For errors that prove nothing happened. By default whatever is thrown, bar a `ToolError`, is unknown. */
  classifyError?: (error: unknown) => Verdict | undefined;
  /** How long one attempt or one check may take. Default 30 s. */
  timeoutMs?: number;
  /** How long a call waits for a person before it returns `pending`. Default 0. */
  waitMs?: number;
  /** How long a call may pause, in all, for a backoff, another worker or a status to settle. Default 10 s. */
  patienceMs?: number;
  /** The most attempts that one call makes. Default 3. */
  maxAttempts?: number;
  /** What to do when Deedbook is down. By default a `read` tool runs and any other is blocked. */
  whenDown?: "block" | "run";
  mode?: Mode;
  destination?: string;
  /** A name for the credential in use, never the secret. A function is asked at each attempt. */
  credentialId?: string | (() => string);
}

export interface Tool<Input, Output> extends GuardOptions<Input, Output> {
  name: ToolName;
  run: Run<Input, Output>;
}

/** What one call may add to the current context. */
export interface CallOptions
  extends Context,
    Pick<ProposeRequest, "action_id" | "request" | "interpretation" | "input_summary" | "compensates" | "metadata"> {
  /** A framework's id for this tool call. It lets a read that waited for approval be found again. */
  callId?: string | undefined;
  waitMs?: number;
  /** Stops the waiting and any further attempt. An attempt under way runs to its end, so that its result is known. */
  signal?: AbortSignal | undefined;
}

export interface Guarded<Input, Output> {
  (input: Input, options?: CallOptions): Promise<Outcome<Output>>;
  /** Goes on with an action that an earlier call, maybe in another process, left pending or unknown. */
  resume(actionId: string, input: Input, options?: CallOptions): Promise<Outcome<Output>>;
  /** Asks the gate without running anything. Undefined if the gate has no say: it is down, or the mode is `observe`. */
  propose(input: Input, options?: CallOptions): Promise<ActionReply | undefined>;
}

export const credentialOf = ({ credentialId }: Pick<GuardOptions<never, never>, "credentialId">): string | undefined =>
  typeof credentialId === "function" ? credentialId() : credentialId;
