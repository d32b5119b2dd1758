import { isCardNumber } from "./checksums";
import { isCalledReference } from "./cues";
import { anyOf, type Detector, digitsOf, SPACES } from "./detector";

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

export const KEY_HINT = anyOf(
  "",
  /_(?<=(?:k_live|k_test|sec|secret|gh[pousr]|pat|shpss|db[kt]|npm|hf)_)/,
  /-(?<=(?:glpat|xox.|sk|----)-)/,
  /ya29\.|SG\.|hooks\.|A[KS]IA|AIza|eyJ/,
);

const GAP = `(?:[${SPACES}]{1,2}|[.–-]| - )`;
const CARD = `[2-6]\\d{13,18}|[2-6]\\d{3}(?:${GAP}\\d{4}){3}|3\\d{3}${GAP}\\d{6}${GAP}\\d{4,5}`;

const SAYS_A_SECRET = /[ia]s (?<=(?:word|code|phrase|pin|key) (?:is|was) )/i;

export const SECRET_DETECTORS: readonly Detector[] = [
  {
    dataClass: "reasoning",
    needs: "sign",
    hint: /<(?:think|thought|reasoning|scratchpad)/i,
    pattern:
      /<(?:think(?:ing)?|thought|reasoning|scratchpad)(?: [^<>]{0,200})?>[\s\S]*?(?:<\/(?:think(?:ing)?|thought|reasoning|scratchpad)>|$)/gi,
  },
  { dataClass: "credential", hint: KEY_HINT, pattern: KNOWN_KEYS },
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
    hint: SAYS_A_SECRET,
    pattern: /\b((?:pin|api key) (?:is|was) )[^\s[]{3,}/gi,
    confirm: (word) => !/^[a-z']+[.,!?]*$/.test(word),
  },
  {
    dataClass: "credential",
    hint: SAYS_A_SECRET,
    // It may have spaces, so it runs to the end of its clause.
    pattern:
      /\b(pass(?:word|code|phrase) (?:is|was) )[^\s[]{3,}(?:(?<![.,;!?]) (?!(?:and|but|so|if|please)\b)\w\S*){0,11}/gi,
    // "My password is wrong" gives none away.
    confirm: (words, { before }) =>
      !/^[a-z']+[.,!?]*(?: |$)/.test(words) || (/phrase \w+ $/i.test(before) && /^(?!not |no )\S+ \S+ \S/.test(words)),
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
    hint: new RegExp(`\\b[2-6]\\d{3}${GAP}?\\d{4}`),
    pattern: new RegExp(`(?<![A-Za-z\\d_]|\\d\\.|[\\da-f]{8}-)(?:${CARD})(?![A-Za-z\\d_]|-[\\da-f]{4})`, "g"),
    // One in ten of a provider's 16-digit references has a right Luhn digit. Nobody types those in groups.
    confirm: (number, around) => isCardNumber(digitsOf(number)) && !(/^\d+$/.test(number) && isCalledReference(around)),
  },
  { dataClass: "card", needs: "digit", hint: /cv[vc]/i, pattern: /\b(cv[vc]2? (?:is )?)\d{3,4}\b/gi },
];
