import { markedClasses } from "@/sdk/src/redact/index";
import { aliasOf, type Key } from "./envelope";
import { capitalize, spaced } from "./words";

/** A customer, a target or a tenant, as a page names it and links to it. */
export interface Named {
  /** What goes in an address, since the id may be personal data. */
  alias: string;
  /** Its id. One that is masked gets the start of its alias, which tells it from others. Null once it is erased. */
  name: string | null;
}

export function named(id: string | null, key: Key): Named;
export function named(id: string | null, key: Key | null): Named | null;
export function named(id: string | null, key: Key | null): Named | null {
  if (key === null) return null;
  const alias = aliasOf(key);
  return { alias, name: id !== null && markedClasses(id).length > 0 ? `${id} ${alias.slice(0, 5)}` : id };
}

/** What a target is, by the field that holds it: `order_id` holds an order. */
export function targetNoun(field = ""): string {
  const words = spaced(field.replace(/(?<=[a-z])(?=[A-Z])/g, "_")).toLowerCase();
  const noun = words.replace(/(?:^| )(?:id|number|no|ref|reference)$/, "");
  return capitalize(noun === "to" ? "recipient" : noun || "target");
}
