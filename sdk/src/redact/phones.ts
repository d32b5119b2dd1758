import { isCalledPhone, isCalledReference, isReachedAt } from "./cues";
import { type Around, anyOf, type Detector, digitsOf, SPACES } from "./detector";

const GAP = `(?:[${SPACES}]?[/–-][${SPACES}]?|[${SPACES}]?\\(|\\)[${SPACES}.-]?|[${SPACES}.])`;
const START = "(?<![\\w#+$€£-]|\\d[.,:/])";

/** Seven to seventeen digits, grouped in any way. */
const CANDIDATE = new RegExp(`${START}[+(]{0,2}\\d(?:${GAP}?\\d){6,16}(?![\\w@]|[.,:/-]\\d)`, "g");

const INTERNATIONAL = /^\(?\+[1-9](?!\d+\.\d\d?$)/;

/** Groupings that people use for phone numbers and for little else. */
const GROUPED = anyOf(
  "",
  /^(?:1[ .-])?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}[ .-]\d{3}[ .-])\d{4}$/,
  /^\(\d{2,5}\) ?\d{3,5}[ -]?\d{3,5}$/,
  // With a trunk prefix, as in most of Europe.
  /^0[1-9]\d{0,3}(?: ?\/ ?| |-)\d{2,8}(?: \d{2,4}){0,3}$/,
  /^0[1-9](?:[.-]\d\d){4}$/,
  /^00[1-9]\d{0,2} \d/,
  // Spanish and Italian mobiles.
  /^[67]\d\d(?: \d\d){3}$|^6\d\d \d{3} \d{3}$|^3\d\d[ /]\d{3} ?\d{4}$/,
);

/** British, German, French and Dutch mobiles, which are seldom typed with gaps. Alone in a field other than a message, it may be any id. */
export const MOBILE = /^0(?:7\d{8,9}|1[5-7]\d{8,9}|6\d{8})$/;

/** With no gaps: a North American number, one with a trunk prefix, or an Iberian or Italian mobile. */
const DIALLABLE = /^(?:1?[2-9]\d\d[2-9]\d{6}|0[1-9]\d{8,9}|[679]\d{8}|3\d{9})$/;

const DATE_OR_AMOUNT = anyOf(
  "",
  /^(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d(?: |$)/,
  /^[0-3]?\d([./-])[0-3]?\d\1(?:19|20)?\d\d(?: |$)/,
  /^\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d$/,
  /^\+?\d+\.\d\d?$/,
);
const UNIT = /^ ?(?:[%€$£]|(?:ms|eur|usd|gbp|euros?|dollars|points|miles|bytes)\b)/i;
const ODD_SPACES = new RegExp(`[${SPACES}]`, "g");

function isPhone(candidate: string, around: Around): boolean {
  const number = candidate.replace(ODD_SPACES, " ").replace(/^\((?!.*\))/, "");
  const { length } = digitsOf(number);
  if (INTERNATIONAL.test(number)) return length >= 8;
  if (length > 15 || DATE_OR_AMOUNT.test(number) || UNIT.test(around.after) || isCalledReference(around)) return false;
  if (length >= 9 && GROUPED.test(number)) return true;
  if (around.before === "" && around.after === "") return false;
  return MOBILE.test(number) || isCalledPhone(around) || (DIALLABLE.test(number) && isReachedAt(around));
}

export const PHONES: Detector = {
  dataClass: "phone",
  needs: "digit",
  hint: new RegExp(`\\d(?<![\\w#-]\\d)(?:[${SPACES}./()–-]{0,3}\\d){6}`),
  pattern: CANDIDATE,
  confirm: isPhone,
};
