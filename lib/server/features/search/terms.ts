import type { AnyFields, Detail, Key } from "@/lib/domain/envelope";
import { type Matched, visitTerms } from "@/lib/domain/search-terms";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";

/** 48 bits of a keyed digest: exact as a JavaScript number, and too many for a chance match. */
export type Term = number;

const MOST_KNOWN = 10_000;

const termOfKey = (key: Key): Term => Buffer.from(key, "base64url").readUIntBE(0, 6);

export interface Terms {
  of(text: string): Term;
  /** Every term of an event, with the first field that gave it. */
  ofEvent(envelope: Pick<AnyFields, "external_reference">, detail: Detail): Map<Term, Matched>;
}

export function termsFor(workspace: Workspace): Terms {
  const keys = keysOf(workspace);
  const known = new Map<string, Term>();

  /** Words and ids recur from one event to the next. */
  function of(text: string): Term {
    let term = known.get(text);
    if (term === undefined) {
      if (known.size >= MOST_KNOWN) known.clear();
      term = termOfKey(keys.search(text));
      known.set(text, term);
    }
    return term;
  }

  function ofEvent(envelope: Pick<AnyFields, "external_reference">, detail: Detail): Map<Term, Matched> {
    const terms = new Map<Term, Matched>();
    visitTerms(envelope, detail, (text, field) => {
      const term = of(text);
      if (!terms.has(term)) terms.set(term, field);
    });
    for (const key of detail.masked_keys ?? []) terms.set(termOfKey(key), "contact");
    return terms;
  }

  return { of, ofEvent };
}

/** As PostgreSQL writes an array. */
export const arrayLiteral = (terms: Iterable<Term>): string => `{${[...terms].join(",")}}`;
