/** Small pieces of English that sentences and screens share. */

export const formatCount = (count: number): string => count.toLocaleString("en-US");

/** `plural(2, "attempt")` is "2 attempts". */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `awaiting_approval` is "awaiting approval". */
export const spaced = (name: string): string => name.replaceAll(/[_.]/g, " ");

const AND = new Intl.ListFormat("en-GB");

/** "a, b and c". */
export const listed = (items: readonly string[]): string => AND.format(items);

const OR = new Intl.ListFormat("en-GB", { type: "disjunction" });

export const listedWithOr = (items: readonly string[]): string => OR.format(items);

/** A length of time in its largest fitting unit, such as "40 ms", "2.5 s" or "3 h". */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Math.round(ms / 100) / 10} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 90) return `${minutes} min`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`;
}

/** Cuts long text at a whole character and marks the cut. */
export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text
    .slice(0, length)
    .replace(/[\ud800-\udbff]$/, "")
    .trimEnd()}…`;
}

/** Characters that reorder or hide text could make a field read as something that it is not. */
const INVISIBLE = /[\u200b\u2028-\u202e\u2060-\u2069\ufeff]/g;

export const spelled = (text: string): string =>
  text.replace(INVISIBLE, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

/** A tool with its operation, as in `payments.create_refund`. */
export const toolName = (call: { tool?: string | null; operation?: string | null }): string =>
  [call.tool, call.operation].filter(Boolean).join(".") || "an unnamed tool";
