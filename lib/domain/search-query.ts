import { wordsOf } from "./search-terms";

/** What someone typed or pasted into the search box, in the ways that it can be meant. */
export interface Reading {
  /** Each is sought in one piece, as an id or an address. */
  forms: string[];
  /** Sought in one message. */
  words: string[];
  /** An address or a number that came with words, which narrow down the places where it is found. */
  narrowed?: { by: string; words: string[] };
}

const ADDRESS = /(?:mailto:)?([^\s<>()[\],;:"“”]+@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+)(?:\?\S*)?/iu;
const NAME_AND_ADDRESS = /^[^<>@]*<([^<>]+)>/;
const WRAPPING = /^[\s<([{"'`“‘«#]+|[\s>)\]}"'`”’».,;:!?]+$/g;
/** "Order no. 10492" asks for 10492. */
const LABEL =
  /(?<!\S)(?:(?:order|invoice|ticket|customer|ref|reference|id|number|no|nr|nº|n°)(?:[.:#\s]+|$))+(?=\S*\d)/gi;
const NUMBER = /\d{3}/;

const bare = (text: string): string => text.replace(WRAPPING, "");

export function readQuery(query: string): Reading {
  const text = NAME_AND_ADDRESS.test(query) && ADDRESS.test(query) ? query.replace(NAME_AND_ADDRESS, "$1") : query;
  const [written, address] = ADDRESS.exec(text) ?? [];
  const unlabelled = bare(text.replace(LABEL, ""));
  const pieces = unlabelled.split(/\s+/);
  const piece = written ?? pieces.find((one) => NUMBER.test(one));
  const rest = piece === undefined ? [] : wordsOf((written ? text : unlabelled).replace(piece, " "));
  const by = piece === undefined ? undefined : bare(address ?? piece);
  const forms = [query, bare(query), unlabelled, ...(by !== undefined && rest.length === 0 ? [by] : [])];
  return {
    forms: [...new Set(forms)].filter((form) => form !== ""),
    // The pieces of an address are never indexed.
    words: query.includes("@") ? [] : wordsOf(unlabelled),
    narrowed: by !== undefined && rest.length > 0 ? { by, words: rest } : undefined,
  };
}
