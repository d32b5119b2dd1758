import { keyInAlias } from "./envelope";

// The way from a conversation back to its ticket in the workspace's helpdesk.

export const LONGEST_PATTERN = 500;

/** What each placeholder takes from a conversation's id. */
const PLACEHOLDERS: Record<string, (id: string) => string | undefined> = {
  "{conversation_id}": (id) => id,
  "{number}": (id) => /(?<!\d)\d+$/.exec(id)?.[0],
};

const IN_BRACES = /\{[^{}]*\}/g;

/** The scheme and the host, which must be whole before any placeholder comes. */
const ORIGIN = /^https?:\/\/[^/?#\\{}@]+[/?#]/i;

/** Why the pattern cannot be used, as a sentence. */
export function faultIn(pattern: string): string | undefined {
  const named = pattern.match(IN_BRACES) ?? [];
  const unknown = named.find((name) => !Object.hasOwn(PLACEHOLDERS, name));
  if (!/^https?:\/\//i.test(pattern)) return "The link must begin with https:// or http://.";
  if (/[\s\p{C}]/u.test(pattern)) return "The link cannot hold spaces.";
  if (unknown) return `${unknown} is not known. Use {conversation_id} or {number}.`;
  if (/[{}]/.test(pattern.replace(IN_BRACES, ""))) return "A brace in the link has no partner.";
  if (named.length === 0) return "Put {conversation_id} or {number} where the ticket's id goes.";
  if (!ORIGIN.test(pattern) || !URL.canParse(pattern)) {
    return "The link must name its host in full, with no user name or password. The ticket's id goes after it.";
  }
  return undefined;
}

/** Undefined with no pattern, and for an id that is masked or erased, or that lacks what the pattern takes from it. */
export function ticketLink(pattern: string | undefined, id: string | null | undefined): string | undefined {
  if (!pattern || !id || keyInAlias(id) || faultIn(pattern)) return undefined;
  // A browser takes these for folders, however they are encoded.
  if (/^\.\.?$/.test(id)) return undefined;
  const parts = (pattern.match(IN_BRACES) ?? []).map((name) => PLACEHOLDERS[name]?.(id));
  if (parts.includes(undefined)) return undefined;
  return pattern.replace(IN_BRACES, () => encodeURIComponent(parts.shift() ?? ""));
}
