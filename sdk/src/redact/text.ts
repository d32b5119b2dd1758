import { LIMITS } from "../contract";
import { ASSIGNMENT_HINT, replaceAssignments } from "./assignments";
import { type DataClass, isContact, isSecret, markOf, replaceSecretMarks } from "./classes";
import { anyOf, CHARACTERS, type Detector, PERSONAL_DETECTORS, SECRET_DETECTORS } from "./detectors";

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

const hintsNeeding = (kind: Detector["needs"]): RegExp[] =>
  [...SECRET_DETECTORS, ...PERSONAL_DETECTORS].flatMap(({ needs, hint }) => (needs === kind ? hint : []));
const DIGIT_HINT = anyOf("i", ...hintsNeeding("digit"));
const SIGN_HINT = anyOf("i", ...hintsNeeding("sign"), ASSIGNMENT_HINT);
const OTHER_HINTS = [...hintsNeeding(undefined), /\[removed |[\0\ud800-\udfff]/];
const UNSTORABLE = /\0|[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]/g;
/** A W3C trace id, a span id, or both. Their runs of digits would send it through every detector. */
const TRACE_ID = /^(?:[\da-f]{32}|(?:[\da-f]{32}:)?(?=\d*[a-f])[\da-f]{16})$/;
/** A UTF-16 code unit is at most three bytes of UTF-8. */
const SURELY_SHORT = LIMITS.detailTextBytes / 3;

/** True for most text: there is nothing in it to remove, mask, escape or cut. */
export function isPlain(text: string): boolean {
  if (text.length > SURELY_SHORT) return false;
  if (TRACE_ID.test(text)) return true;
  if (CHARACTERS.digit.test(text) && DIGIT_HINT.test(text)) return false;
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
  for (const { dataClass, hint, pattern, confirm } of detectors) {
    if (!hint.test(result)) continue;
    result = result.replace(pattern, (match, group: unknown) => {
      const context = typeof group === "string" ? group : "";
      const hit = match.slice(context.length);
      return confirm?.(hit) === false ? match : context + replace(dataClass, hit);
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

export function maskPersonal(text: string, pass: Pass): string {
  const mask = (dataClass: DataClass, value: string) =>
    pass.uncovers?.(dataClass) ? value : conceal(dataClass, value, pass);
  const detected = detect(text, PERSONAL_DETECTORS, (dataClass, value) => {
    if (dataClass === "email") pass.found?.emails.add(value.replace("%40", "@").replace(/%2b/i, "+").toLowerCase());
    return mask(dataClass, value);
  });
  if (!ASSIGNMENT_HINT.test(detected)) return detected;
  // After "Address:" in a sentence nothing says where the value ends, so the detectors alone judge it.
  const wanted = (dataClass: DataClass, isProse: boolean) => !isSecret(dataClass) && !(isProse && isContact(dataClass));
  return replaceAssignments(detected, wanted, mask);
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
