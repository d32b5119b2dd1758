import type { DataClass } from "./classes";

/** The few words on either side of a match. */
export interface Around {
  before: string;
  after: string;
}

/**
 * Finds one class of data in free text. Every pattern takes linear time: a repeat is either bounded, or can start only
 * where a run of its characters starts.
 */
export interface Detector {
  dataClass: DataClass;
  /** A cheap test that any match passes, and cheapest if it starts at a rare character. Most text passes none. */
  hint: RegExp;
  /** A kind of character that every match holds. Text without it is spared the hint too. */
  needs?: keyof typeof CHARACTERS;
  /** Its first group, if it has one, is context that stays readable. */
  pattern: RegExp;
  confirm?: (match: string, around: Around) => boolean;
}

/** `number` is a digit that stands apart, as in prose ("Hauptstr.5" too) and not in ids. */
export const CHARACTERS = { digit: /\d/, number: /\d(?:[A-Za-z,]?\s|(?<=(?:[\s:]|[Rr]\.)\d))/, sign: /[%:<=@-]/ };

export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), flags);
}

/** A group that matches any of the words, which are parted by white space. `~` is a space inside one. */
export const oneOf = (words: string): string => `(?:${words.trim().replace(/\s+/g, "|").replaceAll("~", " ")})`;

/** For a character class: the Latin letters of European languages. */
export const LETTERS = "A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u024f";
/** For a character class: a space, and the no-break and thin ones that come with text copied from a bank's page. */
export const SPACES = " \\u00a0\\u2007\\u2009\\u202f";
/** `\b` takes an accented letter for the end of a word. */
export const WORD_START = `(?<![${LETTERS}\\d])`;
export const WORD_END = `(?![${LETTERS}\\d])`;

export const digitsOf = (text: string): string => text.replace(/\D/g, "");
