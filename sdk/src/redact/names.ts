import type { DataClass } from "./classes";

/** A name is judged by how it ends, so `access_token` is a credential while `token_count` and `email_id` are not. */
function endingIn(endings: string): RegExp {
  return new RegExp(`(?:^|_)(?:${endings.trim().replace(/\s+/g, "|")})$`);
}

export const NAMES: readonly (readonly [DataClass, RegExp])[] = [
  [
    "credential",
    endingIn(`
      [a-z]*passwords? passwd pwd pass_?phrase pass_?code password_(?:hash|confirm(?:ation)?) (?:db|smtp|user)_pass
      (?:client|app|api)?secrets? secret_(?:value|string) (?:access|refresh|auth|api|id|session|csrf)?token
      (?:access|refresh|auth|api)_tokens jwt bearer auth authorization auth(?:orization)?_header credentials? cookies?
      (?:api|secret|private|access|signing|encryption|auth|master|subscription|account)_?keys?
      connection_string otp totp pin (?:recovery|backup|mfa|otp|pin)_codes? mnemonic seed_phrase`),
  ],
  ["card", endingIn("(?:credit_?)?card_?(?:number|num|no) cc_?(?:number|num) cvv cvc card_security_code")],
  [
    "reasoning",
    endingIn("reasoning reasoning_(?:content|text|details) thinking chain_of_thought scratchpad system_prompt"),
  ],
  ["email", endingIn("e_?mails? e_?mail_?address(?:es)?")],
  [
    "phone",
    endingIn(`
      (?:tele|cell|mobile)?phones? (?:(?:tele)?phone|mobile|cell|fax|contact|whats_?app|callback)_?(?:numbers?|no)
      mobile tel fax msisdn telefon[oe]? telefoon (?:telefon|telefoon|handy)nummer`),
  ],
  [
    "address",
    endingIn(`
      address(?:es)? addr address_?line street street_(?:name|number) house_number zip zip_?code post(?:al)?_?code
      (?:shipping|billing|delivery|mailing|home|ship_to|bill_to|recipient)_(?:line|city|town)
      adresse anschrift strasse plz direccion indirizzo adres`),
  ],
  ["birth_date", endingIn("dob birth_?date birthday date_?of_?birth")],
  [
    "health",
    endingIn(`
      diagnos[ie]s medications? prescriptions? allerg(?:y|ies) symptoms? blood_type disabilit(?:y|ies)
      (?:medical|health)_(?:conditions?|history|records?|notes?|info|data|record_number)`),
  ],
  [
    "national_id",
    endingIn(
      "ssn social_security(?:_number)? passport(?:_number|_no)? national_id tax_id drivers?_licen[cs]e(?:_number)?",
    ),
  ],
  ["bank", endingIn("iban bank_account_number routing_number sort_code")],
];

/** Tokens that open nothing. */
export const HARMLESS = endingIn(
  "(?:page|next|prev|pagination|continuation|cursor|sync|idempotency|progress|per|max)_token",
);

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2_")
    .toLowerCase()
    .replace(/[^a-z]+/g, "_")
    .replace(/^_|_$/g, "");
}

function classOfWords(name: string): DataClass | undefined {
  const words = snakeCase(name);
  return HARMLESS.test(words) ? undefined : NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}

const MAYBE_PHONE = endingIn("contacts? contact_(?:info|details|value) whats_?app sms cell caller callback");
export const PART = /^(?:line_?\d|city|town|number|value|id)$/i;
const REFERENCE = endingIn(`
  id ref references? (?:order|refund|tracking|invoice|transaction|item|serial|confirmation)_(?:ids|numbers?|no)`);
const OF_A_CARD = /card|payment_method|account|source|(?:^|_)(?:cc|pan)_/;

/** What a name says of a value that is only a number, when it says nothing of other values. */
export function numberCalled(name: string): "phone" | "reference" | undefined {
  const words = snakeCase(name.slice(-LONGEST_NAME));
  if (MAYBE_PHONE.test(words)) return "phone";
  return REFERENCE.test(words) && !OF_A_CARD.test(words) ? "reference" : undefined;
}

/** Names that mean little without their parent's: `city` is personal under `shipping`, and not under `airport`. */
export const needsParent = (name: string): boolean => PART.test(name);

/** The parts of a dotted key that speak for everything beneath them, as `address` does in `user.address.city`. */
const CONTAINER = /(?:^|[._])(?:(cookies?|credentials|secrets)|(address)|health|medical)[.[]/i;
const LONGEST_NAME = 128;

/** What a field holds, going by its name alone, in any case style. */
export function classOfName(name: string): DataClass | undefined {
  const own = classOfWords(name.slice(-LONGEST_NAME));
  const container = own ? null : CONTAINER.exec(name);
  if (!container) return own;
  if (container[1]) return "credential";
  return container[2] ? "address" : "health";
}
