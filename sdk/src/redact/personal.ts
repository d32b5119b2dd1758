import { ADDRESSES } from "./addresses";
import { IBAN_LENGTHS, isIban } from "./checksums";
import type { DataClass } from "./classes";
import { isCalledReference } from "./cues";
import { type Detector, LETTERS, oneOf, SPACES, WORD_END, WORD_START } from "./detector";
import { PHONES } from "./phones";

const MAILBOX = "[\\w.%+\\u00c0-\\u052f-]";
const LABEL = "[a-z\\d\\u00c0-\\u052f-]{1,63}";
const EMAIL = new RegExp(
  `(?<!${MAILBOX})${MAILBOX}+(?:'${MAILBOX}+)?(?:@|%40)(?:${LABEL}\\.){1,8}[a-z\\u0400-\\u052f]{2,24}`,
  "gi",
);

/** For addresses that are mistyped (`kim@example,com`) or spelled out, which nothing else would tell from prose. */
const TOP_LEVEL = oneOf("com net org co(?:\\.|~dot~)uk de nl");

/** Its country says how long an IBAN is, and so where it ends when a word follows. */
const IBAN = Object.entries(IBAN_LENGTHS)
  .map(([length, countries]) => `${oneOf(countries)}\\d\\d(?:[${SPACES}-]?[a-z\\d]){${Number(length) - 4}}`)
  .join("|");

/** One random id in 97 has the right check digits. The countries that hex can spell number their accounts in digits. */
const looksLikeIban = (compact: string): boolean => !/^[A-F]{2}\d+[A-F][A-F\d]*$/.test(compact) && isIban(compact);

const DAY = "\\d\\d?(?:st|nd|rd|th|er|\\.)?";
const MONTH = `[${LETTERS}]{3,10}\\.?`;
const DATE = `\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}|(?:${MONTH} ${DAY}|${DAY} (?:of |de )?${MONTH}),? (?:de )?\\d{4}`;
const BIRTH = `date~of~birth birth~?(?:date|day) dob born geburts(?:datum|tag) geboren date~de~naissance née?~le
  fecha~de~nacimiento nac[ií](?:d[oa])? data~di~nascita nat[oa]~il geboortedatum data~de~nascimento`;
const LINK = oneOf("is on ist(?:~der)? am est le es el è il op");

/** A value that has no telling shape of its own, and is known by the words before it. */
function named(dataClass: DataClass, hint: RegExp, names: string, value: string): Detector {
  const lead = `${oneOf(names)}(?: (?:number|no\\.?))?(?: ${LINK})?[:*# ]{1,6}`;
  return {
    dataClass,
    needs: "digit",
    hint,
    pattern: new RegExp(`${WORD_START}(${lead})(?:${value})${WORD_END}`, "gi"),
  };
}

export const EMAILS: Detector = { dataClass: "email", needs: "sign", hint: /@|%40/, pattern: EMAIL };

export const PERSONAL_DETECTORS: readonly Detector[] = [
  EMAILS,
  {
    dataClass: "email",
    needs: "sign",
    hint: /@/,
    pattern: new RegExp(`(?<!${MAILBOX})${MAILBOX}+@${LABEL}(?:, ?|\\. | \\.)${TOP_LEVEL}\\b`, "gi"),
  },
  {
    dataClass: "email",
    hint: / dot [cond]/,
    pattern: new RegExp(`(?<!${MAILBOX})${MAILBOX}+(?: dot ${MAILBOX}{1,40})? at ${LABEL} dot ${TOP_LEVEL}\\b`, "g"),
  },
  {
    dataClass: "bank",
    needs: "digit",
    hint: new RegExp(`\\d(?<=\\b[a-z]{2}\\d)\\d[${SPACES}-]?[a-z\\d]{3}`, "i"),
    pattern: new RegExp(`\\b(?:${IBAN})\\b`, "gi"),
    // A mistyped one still gives the account away.
    confirm: (iban, { before }) => /\biban\b/i.test(before) || looksLikeIban(iban.replace(/\W/g, "").toUpperCase()),
  },
  {
    dataClass: "bank",
    needs: "digit",
    hint: /sort code|routing/i,
    pattern: /\b(acc(?:ount|t)?(?: number| no\.?)?(?: is)?:? )\d{6,17}(?=,? (?:and )?(?:sort code|routing))/gi,
  },
  named(
    "bank",
    /sort code|routing|bank account|kontonummer/i,
    "sort~code routing bank~account kontonummer",
    "(?:\\d\\d[ -]\\d\\d[ -]\\d\\d|\\d{6,17})(?:,? (?:and )?acc(?:ount|t)?(?: number| no\\.?)?(?: is)?:? \\d{6,17})?",
  ),
  named("birth_date", /birth|born|dob|geb[uo]|nac[ií]|nasci|naiss|née? le|nat[oa] il/i, BIRTH, DATE),
  {
    dataClass: "national_id",
    needs: "digit",
    hint: /\d-\d\d-\d{4}/,
    pattern: /(?<![\w#-])\d{3}-\d\d-\d{4}(?![\w-])/g,
    confirm: (_, around) => !isCalledReference(around),
  },
  named(
    "national_id",
    /sn\b|ni[ef]?\b(?<=(?<![a-z\d])d?ni[ef]?)|pesel|social sec|national ins|pas+[ae]?port|reisepass|fiscale|steuer-?id/i,
    "ssn social~security ni national~insurance passport passeport pasaporte passaporto reisepass dni nie nif codice~fiscale bsn pesel steuer-?id",
    "[a-z]{2}(?: \\d\\d){3} [a-d]|(?=[a-z]{0,6}\\d)[a-z\\d]{7,16}",
  ),
  PHONES,
  ...ADDRESSES,
];
