import { inspect } from "node:util";
import type { ErrorReply } from "./contract";

/** Deedbook refused a request: a wrong key, a bad input, an unknown id. Never thrown once a tool has run. */
export class DeedbookError extends Error {
  override readonly name = "DeedbookError";
  readonly code: string;

  constructor(
    readonly status: number,
    readonly reply: ErrorReply["error"],
  ) {
    super(reply.message);
    this.code = reply.code;
  }
}

/** Deedbook could not be reached, or could not serve the request in time. */
export class DeedbookDown extends Error {
  override readonly name = "DeedbookDown";
}

/** An error's message, followed by that of its cause: `fetch failed` alone says little. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : inspect(error, { breakLength: Infinity });
  return error.cause instanceof Error ? `${error.message} (${error.cause.message})` : error.message;
}
