import { LIMITS } from "../contract";
import { ASSIGNMENT_HINT, replaceAssignments } from "./assignments";
import { type DataClass, isContact, isSecret, markOf, replaceSecretMarks } from "./classes";
import { anyOf, CHARACTERS, type Detector } from "./detector";
import { EMAILS, PERSONAL_DETECTORS } from "./personal";
import { KEY_HINT, SECRET_DETECTORS } from "./secrets";

/** Collects what a redaction met. */
export interface Found {
  classes: Set<string>;
  /** In lower case. */
  emails: Set<string>;
}

/** How one redaction treats what it meets. */
export interface Pass {
  found?: Found | undefined;
  /** Set by clients: a removed secret leaves this digest of itself, so that changing it changes the payload's hash. */
  digest?: (secret: string) => string;
  /** Personal data that stays readable. */
  uncovers?: (dataClass: DataClass) => boolean;
}

const hintsNeeding = (kind: Detector["needs"]): RegExp[] => [
  ...new Set([...SECRET_DETECTORS, ...PERSONAL_DETECTORS].flatMap(({ needs, hint }) => (needs === kind ? hint : []))),
];
const DIGIT_HINT = anyOf("i", ...hintsNeeding("digit"));
const NUMBER_HINT = anyOf("i", ...hintsNeeding("number"));
const SIGN_HINT = anyOf("i", ...hintsNeeding("sign"), ASSIGNMENT_HINT);
const OTHER_HINTS = [...hintsNeeding(undefined), /\[removed |[\0\ud800-\udfff]/];
const UNSTORABLE = /\0|[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]/g;
/** A W3C trace id, a span id or both, a short number, or a time. Their digits would send them through every detector. */
const MACHINE_MADE = anyOf(
  "",
  /^(?:[\da-f]{32}|(?:[\da-f]{32}:)?(?=\d*[a-f])[\da-f]{16})$/,
  /^\d{1,13}$/,
  /^\d{4}-\d\d-\d\d(?:T[\d:.]{5,18}(?:Z|[+-]\d\d:\d\d)?)?$/,
);
/** One word, such as `succeeded` or `act_9f2c`. Of all that is looked for, only a key can have that shape. */
const WORD_OR_ID = /^[A-Za-z]+(?:_\w*)?$/;
/** How far from a match the words that say what it is may stand. */
const NEARBY = 60;
/** A UTF-16 code unit is at most three bytes of UTF-8. */
const SURELY_SHORT = LIMITS.detailTextBytes / 3;

/** True for most text: there is nothing in it to remove, mask, escape or cut. */
export function isPlain(text: string): boolean {
  if (text.length > SURELY_SHORT) return false;
  if (WORD_OR_ID.test(text)) return !KEY_HINT.test(text);
  if (CHARACTERS.digit.test(text)) {
    if (MACHINE_MADE.test(text)) return true;
    if (DIGIT_HINT.test(text) || (CHARACTERS.number.test(text) && NUMBER_HINT.test(text))) return false;
  }
  if (CHARACTERS.sign.test(text) && SIGN_HINT.test(text)) return false;
  return !OTHER_HINTS.some((hint) => hint.test(text));
}

/** The mark that takes a value's place. */
export function conceal(dataClass: DataClass, original: string, pass: Pass): string {
  pass.found?.classes.add(dataClass);
  return markOf(dataClass, isSecret(dataClass) ? pass.digest?.(original) : undefined);
}

function detect(text: string, detectors: readonly Detector[], replace: (dataClass: DataClass, hit: string) => string) {
  let result = text;
  const hasDigit = CHARACTERS.digit.test(text);
  for (const { dataClass, needs, hint, pattern, confirm } of detectors) {
    if ((!hasDigit && (needs === "digit" || needs === "number")) || !hint.test(result)) continue;
    const searched = result;
    result = searched.replace(pattern, (match, group: unknown, next: unknown) => {
      const [context, index] = typeof group === "string" ? [group, Number(next)] : ["", Number(group)];
      const [start, end] = [index + context.length, index + match.length];
      const hit = searched.slice(start, end);
      const around = {
        before: searched.slice(Math.max(0, start - NEARBY), start),
        after: searched.slice(end, end + NEARBY),
      };
      return confirm?.(hit, around) === false ? match : context + replace(dataClass, hit);
    });
  }
  return result;
}

export function removeSecrets(text: string, pass: Pass): string {
  const remove = (dataClass: DataClass, secret: string) => conceal(dataClass, secret, pass);
  // A client's digests are for hashing only: stored, they would let a key holder guess a short secret.
  // A client digests a mark that it finds, or the mark could stand in for the secret under one approval.
  const bare = text.includes("[removed ") ? replaceSecretMarks(text, remove) : text;
  const detected = detect(bare, SECRET_DETECTORS, remove);
  if (!ASSIGNMENT_HINT.test(detected)) return detected;
  const wanted = (dataClass: DataClass, isProse: boolean) =>
    isSecret(dataClass) && !(isProse && dataClass === "reasoning");
  return replaceAssignments(detected, wanted, remove);
}

function masker(pass: Pass): (dataClass: DataClass, value: string) => string {
  return (dataClass, value) => (pass.uncovers?.(dataClass) ? value : conceal(dataClass, value, pass));
}

function detectPersonal(text: string, detectors: readonly Detector[], pass: Pass): string {
  return detect(text, detectors, (dataClass, value) => {
    if (dataClass === "email") pass.found?.emails.add(value.replace("%40", "@").replace(/%2b/i, "+").toLowerCase());
    return masker(pass)(dataClass, value);
  });
}

function maskPersonal(text: string, pass: Pass): string {
  const detected = detectPersonal(text, PERSONAL_DETECTORS, pass);
  if (!ASSIGNMENT_HINT.test(detected)) return detected;
  // After "Address:" in a sentence nothing says where the value ends, so the detectors alone judge it.
  const wanted = (dataClass: DataClass, isProse: boolean) => !isSecret(dataClass) && !(isProse && isContact(dataClass));
  return replaceAssignments(detected, wanted, masker(pass));
}

export const CUT_MARK = "… [cut at 16 KB]";
const encoder = new TextEncoder();
const fullRoom = new Uint8Array(LIMITS.detailTextBytes);
const roomBeforeMark = fullRoom.subarray(encoder.encode(CUT_MARK).length);

/** Text that PostgreSQL accepts and a page can show: NUL and lone surrogates spelled out, and at most 16 KB. */
export function storable(text: string): string {
  const escaped = text.replace(UNSTORABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  if (escaped.length <= SURELY_SHORT || encoder.encodeInto(escaped, fullRoom).read === escaped.length) return escaped;
  return escaped.slice(0, encoder.encodeInto(escaped, roomBeforeMark).read) + CUT_MARK;
}

/** More than any one address or number takes. */
const LONGEST_VALUE = 512;
const SEARCHED = LIMITS.detailTextBytes + 2 * LONGEST_VALUE;

/** What members may read of a text. Of what is too far in to be shown, only e-mail addresses are noted, for search. */
export function readable(text: string, pass: Pass): string {
  if (text.length <= SEARCHED) return storable(maskPersonal(text, pass));
  detectPersonal(text, [EMAILS], pass);
  // The end of the part that was searched may hold half a value, which no detector would know.
  const start = maskPersonal(text.slice(0, SEARCHED), {
    ...pass,
    found: pass.found && { ...pass.found, emails: new Set() },
  });
  return storable(start.slice(0, -LONGEST_VALUE) + CUT_MARK);
}
