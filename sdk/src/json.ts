import type { Json, JsonObject } from "./contract";

/** Sixteen digits. With the first few spelled out, the search can skip ahead. */
const LONG_NUMBER = /\d\d\d\d\d\d\d\d\d{8}(?<![\w."]\d{16})/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const INTEGER = /^-?\d+$/;

/** `JSON.parse`, except that an integer past 2^53 becomes a string of its exact digits instead of being rounded. */
export function parseJson(text: string): Json {
  const parsed: Json = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return parsed;

  let inString = false;
  const quoted = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return !inString && INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  });
  return quoted.length === text.length ? parsed : JSON.parse(quoted);
}

const OPENS_STRUCTURE = /^\s*(?:\{\s*["}]|\[\s*(?:[[\]{"\d-]|true|false|null))/;

/** The object or array that a string holds as JSON, if it holds one. */
export function parseStructure(text: string): Json | undefined {
  if (!OPENS_STRUCTURE.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether objects and arrays nest more than `levels` deep. Safe on any depth. */
export function nestsDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}
