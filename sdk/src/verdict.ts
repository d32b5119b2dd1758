import type { Result } from "./contract";

/** What one reply, or one error, says about the outside world. */
export interface Verdict {
  result: Result;
  /** The destination's id for the effect. The catalogue's `reference` finds it otherwise. */
  reference?: string | undefined;
  requestId?: string | undefined;
  httpStatus?: number | undefined;
  error?: string | undefined;
  /** What would make a rejected call work. */
  fix?: string | undefined;
  retryAfterMs?: number | undefined;
}

/** Throw this from a tool that knows nothing happened. Any other error leaves the outcome unknown. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly verdict: Verdict;

  constructor(
    result: "not_accepted" | "rate_limited" | "rejected",
    message: string,
    details: Omit<Verdict, "result" | "error"> = {},
  ) {
    super(message);
    this.verdict = { ...details, result };
  }
}

function resultOfStatus(status: number): Result {
  if (status === 202) return "pending";
  if (status >= 200 && status < 300) return "succeeded";
  if (status === 429) return "rate_limited";
  // A 409 often means that an earlier request with the same key is still being worked on.
  return status >= 400 && status < 500 && status !== 408 && status !== 409 ? "rejected" : "timeout_unknown";
}

/** The verdict that an HTTP status gives. A 5xx may have come after the effect, so it is unknown. */
export function verdictOfHttp(status: number, retryAfter?: string | null): Verdict {
  const result = resultOfStatus(status);
  const pauseMs = /^\d+$/.test(retryAfter ?? "")
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter ?? "") - Date.now();
  return {
    result,
    httpStatus: status,
    error: status >= 300 ? `HTTP ${status}` : undefined,
    retryAfterMs: pauseMs >= 0 ? pauseMs : undefined,
  };
}
