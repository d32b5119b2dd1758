export type FailureCode =
  | "event_changed"
  | "event_missing"
  | "event_added"
  | "detail_changed"
  | "detail_missing"
  | "detail_returned"
  | "evidence_changed"
  | "evidence_missing"
  | "evidence_returned"
  | "action_changed"
  | "rules_changed"
  | "tree_changed"
  | "log_rewritten"
  | "log_cut"
  | "bad_signature"
  | "file_changed";

export interface Failure {
  code: FailureCode;
  /** The first bad event, or the first that can no longer be vouched for. Null when no event is to blame. */
  seq: number | null;
  message: string;
}

/** Ends a verification. It never leaves the verifier, which returns its `failure`. */
class Broken extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function fail(code: FailureCode, seq: number | null, message: string): never {
  throw new Broken({ code, seq, message });
}

/** Runs checks that may `fail`, and gives the first failure. */
export async function failureOf(checks: () => Promise<unknown>): Promise<Failure | undefined> {
  try {
    await checks();
    return undefined;
  } catch (error) {
    if (error instanceof Broken) return error.failure;
    throw error;
  }
}
