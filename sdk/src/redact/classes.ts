import type { Json } from "../contract";

/** Removed: stored in no layer. `dropped` is a field with the `drop` rule. */
const SECRET_CLASSES = ["credential", "card", "reasoning", "dropped"] as const;
export type SecretClass = (typeof SECRET_CLASSES)[number];

/** What the `contact` grant uncovers. */
const CONTACT_CLASSES = ["email", "phone", "address"] as const;

/** Masked: the original is kept as evidence. `field` is a field with the `mask` rule. */
const PERSONAL_CLASSES = [...CONTACT_CLASSES, "birth_date", "health", "national_id", "bank", "field"] as const;
type PersonalClass = (typeof PERSONAL_CLASSES)[number];

export type DataClass = SecretClass | PersonalClass;

const SECRETS: ReadonlySet<DataClass> = new Set(SECRET_CLASSES);
const CONTACTS: ReadonlySet<DataClass> = new Set(CONTACT_CLASSES);

export function isSecret(dataClass: DataClass): dataClass is SecretClass {
  return SECRETS.has(dataClass);
}

export function isContact(dataClass: DataClass): boolean {
  return CONTACTS.has(dataClass);
}

/** What stands in for a value: `[masked email]`, `[removed card]`, or on the wire `[removed card 3fa9…]`. */
export function markOf(dataClass: DataClass, digest?: string): string {
  return `[${isSecret(dataClass) ? "removed" : "masked"} ${dataClass}${digest ? ` ${digest}` : ""}]`;
}

const MARKS = new RegExp(
  `\\[(?:removed (${SECRET_CLASSES.join("|")})(?: [\\w-]{8,64})?|masked (${PERSONAL_CLASSES.join("|")}))\\]`,
  "g",
);

/** The classes that were masked or removed anywhere in a shown value. */
export function markedClasses(shown: Json): DataClass[] {
  const marks = JSON.stringify(shown).matchAll(MARKS);
  return [...new Set(Array.from(marks, ([, secret, personal]) => (secret ?? personal) as DataClass))];
}

/** Rewrites the marks of secrets that a client has already removed. */
export function replaceSecretMarks(text: string, replace: (dataClass: SecretClass, mark: string) => string): string {
  return text.replace(MARKS, (mark, secret?: SecretClass) => (secret ? replace(secret, mark) : mark));
}
