import type { DataClass } from "./classes";
import { classOfName } from "./names";

/** Passed by any text that holds `name=value` or `name: value`, but not by a bare link. */
export const ASSIGNMENT_HINT = /[:=](?<=[A-Za-z]\d?\]?\\{0,7}["']? ?.)(?<!https?:)/;

const NAME = /(?<![\w.-])-{0,2}_?([A-Za-z][\w.-]{1,127})\]?(\\{0,7}["'])? ?(=>|[:=])[ \t]{0,8}/g;
const OPENING_QUOTE = /\\{0,7}["']/y;
const WORD = /(?:(?:Bearer|Basic|Token) )?[^\s&,;"'<>)}\\]+/y;
const REST_OF_LINE = /[^\r\n"\\]+/y;
/** Further words, up to punctuation or the next name. */
const MORE_WORDS = /(?:(?<!\.) (?![\w.-]{1,128} ?[:=])[\p{L}\d][^\s&,;"'<>)}\\]*){0,24}/uy;
const MAY_HOLD_SPACES = /(?:pass(?:word|wd|code)?|pwd|phrase|secret|mnemonic)$/i;
const HEADER = /(?:cookie|authorization)$/i;
const NO_VALUE = /^(?:true|false|null|none|undefined)$/i;

function matchAt(pattern: RegExp, text: string, index: number): string {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0] ?? "";
}

function closingQuote(text: string, quote: string, start: number): number {
  let end = text.indexOf(quote, start);
  while (end > start && text[end - 1] === "\\") end = text.indexOf(quote, end + 1);
  return end === -1 ? text.length : end;
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    if (text[index] === "{" || text[index] === "[") depth++;
    else if ((text[index] === "}" || text[index] === "]") && --depth === 0) return index + 1;
  }
  return text.length;
}

/** Where the value after a name lies. One that is never closed, as in a truncated body, runs to the end. */
function valueSpan(text: string, name: string, start: number): [number, number] {
  const quote = matchAt(OPENING_QUOTE, text, start);
  if (quote) return [start + quote.length, closingQuote(text, quote, start + quote.length)];
  const rest = text[start] === "{" || text[start] === "[" ? closingBracket(text, start) : start;
  const end = rest + matchAt(HEADER.test(name) ? REST_OF_LINE : WORD, text, rest).length;
  const goesOn = MAY_HOLD_SPACES.test(name) && !NO_VALUE.test(text.slice(start, end));
  return [start, goesOn ? end + matchAt(MORE_WORDS, text, end).length : end];
}

/**
 * Replaces the values of well-known names in text that is not valid JSON: query strings, headers, environment lines,
 * and JSON that is cut short or quoted in an error. `wanted` is told whether the name may be mere prose (`Address: …`).
 */
export function replaceAssignments(
  text: string,
  wanted: (dataClass: DataClass, isProse: boolean) => boolean,
  replace: (dataClass: DataClass, value: string) => string,
): string {
  let result = "";
  let copied = 0;
  for (const match of text.matchAll(NAME)) {
    const [lead, name = "", nameQuote, sign] = match;
    const dataClass = match.index < copied ? undefined : classOfName(name);
    if (!dataClass || !wanted(dataClass, sign === ":" && !nameQuote)) continue;
    const [start, end] = valueSpan(text, name, match.index + lead.length);
    const value = text.slice(start, end);
    if (value === "" || NO_VALUE.test(value)) continue;
    result += text.slice(copied, start) + replace(dataClass, value);
    copied = end;
  }
  return copied === 0 ? text : result + text.slice(copied);
}
