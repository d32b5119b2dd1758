import { type Json, type JsonObject, LIMITS } from "@/sdk/src/contract";
import { isJsonObject, nestsDeeperThan, parseStructure } from "@/sdk/src/json";

/** Why something was left out. Neither text repeats any of its values. */
export interface Unread {
  code: string;
  message: string;
  example?: string;
}

/** A record that cannot be read. The message says why, and never repeats the record's content. */
export class Unreadable extends Error {
  override readonly name = "Unreadable";
}

/** The answer of the first reader that has one. */
export function firstFrom<Given, Answer>(
  readers: readonly ((given: Given) => Answer | undefined)[],
  given: Given,
): Answer | undefined {
  for (const read of readers) {
    const answer = read(given);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** A name or an id, which other programs write as text or as a number. */
export function idIn(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? value : undefined;
}

export const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

export const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isJsonObject) : []);

export const hasOnly = (object: JsonObject, keys: readonly string[]): boolean =>
  Object.keys(object).every((key) => keys.includes(key));

/** Arguments and results travel as JSON inside a string. A string that is not JSON is kept as it is. */
export const payloadIn = (value: Json | undefined): Json | undefined =>
  typeof value === "string" ? (parseStructure(value) ?? value) : (value ?? undefined);

const LAST_MS_OF_9999 = 253_402_300_799_999;
const SECONDS_UNTIL = 1e11;

export const timeAt = (ms: number): string | undefined =>
  ms > 0 && ms <= LAST_MS_OF_9999 ? new Date(ms).toISOString() : undefined;

/** A number is Unix time, in seconds or milliseconds. Anything else is passed on, for the server to judge. */
export function timeIn(value: Json | undefined): string | undefined {
  if (typeof value !== "number") return idIn(value);
  return timeAt(value < SECONDS_UNTIL ? value * 1000 : value) ?? String(value);
}

/** Empty past the nesting limit, where writing it out could overflow the stack. The server refuses such a value. */
export const jsonTextOf = (value: Json): string =>
  nestsDeeperThan(value, LIMITS.nesting) ? "" : JSON.stringify(value);
