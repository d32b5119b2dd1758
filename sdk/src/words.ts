import type { JsonObject } from "./contract";

/** The parts of an outcome's message that the server uses, and that a client needs while the server is down. */

export const NO_CLAIM = "Do not tell the customer that it is done.";
export const UNKNOWN = `It may or may not have taken effect. Do not try another way; the same call is safe to repeat. ${NO_CLAIM}`;
export const PENDING = `The destination has accepted it, but it is not final. ${NO_CLAIM}`;

export const sentences = (...parts: (string | null | undefined)[]): string =>
  parts.flatMap((part) => (part ? [/[.!?]$/.test(part) ? part : `${part}.`] : [])).join(" ");

export function editNote(edits: JsonObject | null): string | undefined {
  const changes = Object.entries(edits ?? {}).map(([path, value]) => `${path} to ${JSON.stringify(value)}`);
  return changes.length > 0 ? `The approver changed ${changes.join(", ")}` : undefined;
}
