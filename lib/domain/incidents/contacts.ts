import type { Json } from "@/sdk/src/contract";

export interface Contact {
  type: "email" | "phone" | "address";
  value: string;
}

const CONTACT_MARK = /\[masked (email|phone|address)\]/;

const textOf = (value: Json): string =>
  typeof value === "object"
    ? Object.values(value ?? {})
        .map(textOf)
        .filter(Boolean)
        .join(", ")
    : String(value);

/** The contact details alone, from a value as the log shows it and the same value with those details uncovered. */
export function contactsAmong(shown: Json, open: Json): Contact[] {
  const [lead = "", ...rest] = textOf(shown).split(CONTACT_MARK);
  const text = textOf(open);
  const contacts: Contact[] = [];
  // What lies between the marks is the same in both, so each mark stands for what comes before the next such part.
  for (let [at, place] = [lead.length, 0]; text.startsWith(lead) && place < rest.length; place += 2) {
    const after = rest[place + 1] ?? "";
    const isLast = place + 2 === rest.length;
    const end = isLast ? (text.endsWith(after) ? text.length - after.length : -1) : endOf(rest[place], text, after, at);
    if (end <= at) break;
    contacts.push({ type: rest[place] as Contact["type"], value: text.slice(at, end) });
    at = end + after.length;
  }
  return contacts;
}

/** An address or a number may itself hold a short part such as a space, so its end cannot be told by one. */
function endOf(type: string | undefined, text: string, after: string, from: number): number {
  const isTelling = type === "email" ? /[^\w.-]/.test(after) : /\p{L}.*\p{L}/su.test(after);
  return isTelling ? text.indexOf(after, from + 1) : -1;
}
