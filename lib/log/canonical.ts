/** Anything that JSON escapes, and surrogates, which must be checked for their partners. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes exactly these
const NEEDS_CARE = /["\\\u0000-\u001f\ud800-\udfff]/;

function quote(text: string): string {
  if (!NEEDS_CARE.test(text)) return `"${text}"`;
  if (!text.isWellFormed()) throw new TypeError("Text with a lone surrogate has no canonical form.");
  return JSON.stringify(text);
}

/** Objects with the same names in the same order share one of these, so their names are sorted and quoted once. */
interface Shape {
  longer: Map<string, Shape>;
  members?: { name: string; label: string }[];
}

const MOST_SHAPES = 5000;
const LONGEST_SHARED_NAME = 64;
const empty: Shape = { longer: new Map() };
let shapes = 0;

const inOrder = (names: string[]): Required<Shape>["members"] =>
  names.sort().map((name) => ({ name, label: `${quote(name)}:` }));

function membersOf(value: object): Required<Shape>["members"] {
  if (shapes >= MOST_SHAPES) {
    empty.longer.clear();
    shapes = 0;
  }
  const names = Object.keys(value);
  let shape = empty;
  for (const name of names) {
    let next = shape.longer.get(name);
    if (!next) {
      if (name.length > LONGEST_SHARED_NAME || ++shapes > MOST_SHAPES) return inOrder(names);
      next = { longer: new Map() };
      shape.longer.set(name, next);
    }
    shape = next;
  }
  shape.members ??= inOrder(names);
  return shape.members;
}

/** The RFC 8785 form of a JSON value. Members that are `undefined` are skipped. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return String(value);
  if (typeof value !== "object") throw new TypeError(`${String(value)} has no canonical form.`);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item ?? null)).join(",")}]`;
  let members = "";
  for (const { name, label } of membersOf(value)) {
    const member = (value as Record<string, unknown>)[name];
    if (member !== undefined) members += (members && ",") + label + canonicalJson(member);
  }
  return `{${members}}`;
}
