import { isCardNumber, isIban } from "./checksums";
import type { DataClass } from "./classes";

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
  confirm?: (match: string) => boolean;
}

export const CHARACTERS = { digit: /\d/, sign: /[%:<=@-]/ };

export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), flags);
}

const digitsOf = (text: string): string => text.replace(/\D/g, "");

const KNOWN_KEYS = anyOf(
  "g",
  /(?<![A-Za-z\d])(?:[sr]k_(?:live|test)_|whsec_)[\w+/=*-]{4,}/,
  /(?<![A-Za-z\d])(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|shp(?:at|ss)_|db[kt]_|ya29\.)[\w-]{10,}/,
  /(?<![\w-])sk-[\w-]{16,}/,
  /\b(?:npm|hf)_[A-Za-z\d]{30,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\bAIza[\w-]{30,}/,
  /\bSG\.[\w-]{16,64}\.[\w-]{16,}/,
  /\b(?:pi|seti)_[A-Za-z\d]{8,64}_secret_[A-Za-z\d]+/,
  /(?<![\w-])eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*/,
  /hooks\.slack\.com\/services\/[\w/]+/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)/,
);

export const SECRET_DETECTORS: readonly Detector[] = [
  {
    dataClass: "reasoning",
    needs: "sign",
    hint: /<(?:think|thought|reasoning|scratchpad)/i,
    pattern:
      /<(?:think(?:ing)?|thought|reasoning|scratchpad)(?: [^<>]{0,200})?>[\s\S]*?(?:<\/(?:think(?:ing)?|thought|reasoning|scratchpad)>|$)/gi,
  },
  {
    dataClass: "credential",
    hint: anyOf(
      "",
      /_(?<=(?:k_live|k_test|sec|secret|gh[pousr]|pat|shpss|db[kt]|npm|hf)_)/,
      /-(?<=(?:glpat|xox.|sk|----)-)/,
      /ya29\.|SG\.|hooks\.|A[KS]IA|AIza|eyJ/,
    ),
    pattern: KNOWN_KEYS,
  },
  {
    dataClass: "credential",
    hint: /b(?:earer|asic) /i,
    pattern: /\b((?:bearer|basic) )[\w.~+/-]{6,}=*/gi,
    // A word is prose: "basic economy", "the bearer receives".
    confirm: (token) => !/^(?:[A-Z]?[a-z]+(?:[-/_][A-Z]?[a-z]+)*|[A-Z]{1,15})\.*$/.test(token) || token.length > 24,
  },
  {
    dataClass: "credential",
    needs: "sign",
    hint: /:\/\/[^\s/:@]{0,256}:/,
    pattern: /(:\/\/)[^\s/:@"[]{0,256}:[^\s/"]{1,256}(?=@)/g,
  },
  {
    dataClass: "credential",
    needs: "sign",
    hint: /[?&][\w-]{0,12}(?:key|sig|signature)=/i,
    pattern: /([?&](?:key|sig|(?:x-amz-|x-goog-)?signature)=)[^\s&#"'[]+/gi,
  },
  {
    dataClass: "credential",
    hint: /(?:word|code|phrase|pin|key) (?:is|was) /i,
    pattern: /\b((?:pass(?:word|code|phrase)|pin|api key) (?:is|was) )[^\s[]{3,}/gi,
    confirm: (word) => !/^[a-z']+[.,!?]*$/.test(word),
  },
  {
    dataClass: "credential",
    needs: "sign",
    hint: /--[\w-]{0,20}(?:password|token|secret|key) /,
    pattern: /(--[\w-]{0,20}(?:password|token|secret|api-key) )[^\s["'\\-][^\s"'\\]*/g,
  },
  {
    dataClass: "card",
    needs: "digit",
    hint: /\b[2-6]\d{3}[ -]?\d{4}/,
    pattern:
      /(?<![A-Za-z\d_]|\d\.|[\da-f]{8}-)(?:[2-6]\d{13,18}|[2-6]\d{3}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{4,5})(?![A-Za-z\d_]|-[\da-f]{4})/g,
    confirm: (number) => isCardNumber(digitsOf(number)),
  },
  { dataClass: "card", needs: "digit", hint: /cv[vc]/i, pattern: /\b(cv[vc]2? (?:is )?)\d{3,4}\b/gi },
];

const MAILBOX = "[\\w.%+\\u00c0-\\u052f-]";
const LABEL = "[a-z\\d\\u00c0-\\u052f-]{1,63}";
const EMAIL = new RegExp(
  `(?<!${MAILBOX})${MAILBOX}+(?:'${MAILBOX}+)?(?:@|%40)(?:${LABEL}\\.){1,8}[a-z\\u0400-\\u052f]{2,24}`,
  "gi",
);

const PHONE = anyOf(
  "g",
  /(?<![\w+])\+[1-9](?:[ .()-]{0,2}\d){7,14}(?!\d)/,
  /(?<![\w#.-])(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?!\w|[.-]\d)/,
  /(?<![\w#.-]|\d )0(?:\d{2,4} \d{3,4} ?\d{3,4}|\d(?:[ .]\d\d){4})(?!\w|[ .-]\d)/,
);

const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const DATE = `\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}|(?:[a-z]{3,9}\\.? ${DAY}|${DAY} (?:of )?[a-z]{3,9}),? \\d{4}`;

const STREET_TYPES =
  "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Pl|Way|Terrace|Circle|Parkway|Highway|Square";
const UNIT = "(?:\\.?,? (?:[Ss]uite|[Aa]pt\\.?|[Aa]partment|[Uu]nit|[Ff]lat|#) ?[\\w-]{1,6})?";
const TOWN_AND_ZIP = "(?:(?:,? [A-Z][A-Za-z.]{1,20}){1,6},? \\d{5}(?:-\\d{4})?\\b)?";
const STREET = anyOf(
  "g",
  new RegExp(
    `(?<![\\w$#.-])\\d{1,5}[A-Za-z]? (?:(?:(?:[A-Z][A-Za-z'.]{0,20}|\\d{1,3}(?:st|nd|rd|th)) ){1,4}(?:${STREET_TYPES})` +
      `|(?:[A-Za-z]{2,20} ){1,2}(?:street|avenue|road|boulevard|lane)|Broadway)\\b${UNIT}${TOWN_AND_ZIP}`,
  ),
  /\b[A-Z][a-zäöüß-]{2,30}(?:stra(?:ß|ss)e|str\.|straat|gasse|allee) \d{1,4}[a-z]?\b/,
  /\b(?:Suite|Apt\.?|Apartment) \d{1,5}[A-Z]?\b/,
  /\bP\.? ?O\.? Box \d{1,6}\b/,
);
const NOT_A_STREET = /\b(?:(?:Hard|Flash|USB|Disk|State|Wheel) Drive|One Way|the|for|and|of|on|to|in)\b/;

export const PERSONAL_DETECTORS: readonly Detector[] = [
  { dataClass: "email", needs: "sign", hint: /@|%40/, pattern: EMAIL },
  {
    dataClass: "bank",
    needs: "digit",
    hint: /\b[A-Z]{2}\d\d ?[A-Z\d]{4}/,
    pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g,
    confirm: (iban) => iban.length >= 15 && isIban(iban.replaceAll(" ", "")),
  },
  {
    dataClass: "birth_date",
    needs: "digit",
    hint: /birth|born |dob/i,
    pattern: new RegExp(`\\b((?:date of birth|birth ?(?:date|day)|dob|born)(?: is| on)?[:* ]{1,6})(?:${DATE})`, "gi"),
  },
  { dataClass: "national_id", needs: "digit", hint: /\d-\d\d-\d{4}/, pattern: /(?<![\w#-])\d{3}-\d\d-\d{4}(?![\w-])/g },
  {
    dataClass: "phone",
    needs: "digit",
    hint: /\+[1-9]|\d{3}[ .-]\d{3}|\d\d[ .]\d\d[ .]\d\d/,
    pattern: PHONE,
    confirm: (number) => !/^\+\d+\.\d\d?$/.test(number),
  },
  {
    dataClass: "phone",
    needs: "digit",
    hint: / \d{7}/,
    pattern: /\b((?:(?:phone|mobile|cell)(?: number)?(?: is)?|(?:call|text|reach) me (?:at|on)):? )\d{7,15}\b/gi,
  },
  {
    dataClass: "address",
    needs: "digit",
    hint: anyOf(
      "i",
      new RegExp(`\\d[a-z]? (?:[^ ]{1,21} ){0,4}(?:${STREET_TYPES}|Broadway)\\b`),
      /\d(?<=(?:stra(?:ß|ss)e|str\.|straat|gasse|allee|suite|apt\.?|apartment|box) \d)/,
    ),
    pattern: STREET,
    confirm: (address) => !NOT_A_STREET.test(address),
  },
];
