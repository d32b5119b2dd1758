import { type Json, type JsonObject, LIMITS } from "@/sdk/src/contract";

// Python's instrumentations often record `repr(value)` where JSON is meant. It is only ever parsed, never run.

const OPENS_STRUCTURE = /^\s*(?:\{\s*['"]|\[\s*['"{]|[A-Z]\w*\(\w+=)/;
const STRING = /[bu]?(?:'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")/sy;
const NUMBER = /-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/iy;
const NAME = /[a-z_][\w.]*/iy;
const KEYWORD = /[a-z_]\w*=/iy;
/** An enum member, such as `<Currency.USD: 'usd'>`, up to its value. */
const ENUM_MEMBER = /<[\w.]+: /y;
const OPAQUE_OBJECT = /<[^<>]*>/y;
const SPACE = /\s*/y;
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|.)/gs;

const CONSTANTS = new Map<string, Json>([
  ["True", true],
  ["False", false],
  ["None", null],
]);
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

const textOfLiteral = (literal: string): string =>
  literal
    .replace(/^[bu]?./, "")
    .slice(0, -1)
    .replace(ESCAPE, (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (CONTROLS[code] ?? code),
    );

/** Past 2^53 an integer stays text, so that it is never rounded. */
const numberOfLiteral = (literal: string): Json =>
  /^-?\d+$/.test(literal) && !Number.isSafeInteger(Number(literal)) ? literal : Number(literal);

class Parser {
  #at = 0;

  constructor(readonly text: string) {}

  whole(): Json {
    const value = this.#value(0);
    this.#take(SPACE);
    if (this.#at < this.text.length) throw new SyntaxError();
    return value;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const token = pattern.exec(this.text)?.[0];
    this.#at += token?.length ?? 0;
    return token;
  }

  #skips(mark: string): boolean {
    this.#take(SPACE);
    const isNext = this.text[this.#at] === mark;
    if (isNext) this.#at += 1;
    return isNext;
  }

  /** The comma is optional, since Pydantic prints a model's fields with only spaces between them. */
  #until<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.#skips(close)) {
      items.push(item());
      this.#skips(",");
    }
    return items;
  }

  #value(depth: number): Json {
    if (depth > LIMITS.nesting) throw new SyntaxError();
    const inner = (): Json => this.#value(depth + 1);
    if (this.#skips("{")) return this.#dictOrSet(inner);
    if (this.#skips("[")) return this.#until("]", inner);
    if (this.#skips("(")) return this.#until(")", inner);
    const text = this.#take(STRING);
    if (text !== undefined) return textOfLiteral(text);
    const number = this.#take(NUMBER);
    if (number !== undefined) return numberOfLiteral(number);
    if (this.#take(ENUM_MEMBER)) return this.#until(">", inner)[0] ?? null;

    const start = this.#at;
    const name = this.#take(NAME) ?? this.#take(OPAQUE_OBJECT);
    if (name === undefined) throw new SyntaxError();
    if (this.#skips("(")) return this.#instance(inner) ?? this.text.slice(start, this.#at);
    return CONSTANTS.has(name) ? (CONSTANTS.get(name) as Json) : name;
  }

  #dictOrSet(inner: () => Json): Json {
    const entries = this.#until("}", () => [inner(), this.#skips(":") ? inner() : undefined] as const);
    if (entries.some(([, value]) => value === undefined)) return entries.map(([member]) => member);
    return Object.fromEntries(
      entries.map(([key, value]) => [typeof key === "string" ? key : JSON.stringify(key), value ?? null]),
    );
  }

  /** `Refund(id='re_1')` is its fields, and `Decimal('48.00')` its one argument. A date, say, is neither. */
  #instance(inner: () => Json): Json | undefined {
    const parts = this.#until(")", () => [this.#take(KEYWORD)?.slice(0, -1), inner()] as const);
    if (parts.length > 0 && parts.every(([name]) => name)) return Object.fromEntries(parts) as JsonObject;
    return parts.length === 1 ? parts[0]?.[1] : undefined;
  }
}

/** The dict, list or dataclass that a string holds as Python prints it, if it holds one. */
export function parsePython(text: string): Json | undefined {
  if (!OPENS_STRUCTURE.test(text)) return undefined;
  try {
    return new Parser(text).whole();
  } catch {
    return undefined;
  }
}
