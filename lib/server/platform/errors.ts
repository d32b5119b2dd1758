import type { JsonObject } from "@/sdk/src/contract";

type Status = 400 | 401 | 403 | 404 | 409 | 413 | 415 | 429 | 503;

/** A refusal that is safe to show: its message says what to do. Any other error's text is for the logs only. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly status: Status,
    readonly code: string,
    message: string,
    readonly extra?: JsonObject | object,
  ) {
    super(message);
  }
}

/** Next bundles its own copy of this module, so `instanceof` would miss refusals from the other copy. */
export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === "Refusal";

export const invalid = (message: string): Refusal => new Refusal(400, "invalid_request", message);

export const notFound = (what: string): Refusal =>
  new Refusal(404, "not_found", `This workspace has no such ${what}. Check the id and the workspace.`);

export const unauthorized = (message: string): Refusal => new Refusal(401, "unauthorized", message);

export const unknownOrRevoked = (): Refusal =>
  unauthorized("This key or token is unknown or was revoked. Ask an admin for a new one.");

/** Refuses to confirm a two-person request that no longer says what would happen. */
export const staleRequest = (why: string): Refusal =>
  new Refusal(409, "request_stale", `${why} Decline it, and ask again if need be.`);
