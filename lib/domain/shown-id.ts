import { aliasOf, type Key } from "./envelope";

/** The readable id, or else its key's alias. With no key either, there is nothing to show. */
export function shownId(id: string | null | undefined, key: Key): string;
export function shownId(id: string | null | undefined, key: Key | null): string | null;
export function shownId(id: string | null | undefined, key: Key | null): string | null {
  return id ?? (key && aliasOf(key));
}
