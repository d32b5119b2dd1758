import { LIST_KEYS } from "./lists";

/** One JSON value of a file, still as bytes, or the reason why there is none. */
export type Piece = { line: number; bytes: Buffer } | { line: number; problem: string };

export interface SplitLimits {
  /** A value that grows past this is not kept whole if it only wraps a list: the list's items are given instead. */
  openBytes: number;
  recordBytes: number;
}

export const FILE_LIMITS: SplitLimits = { openBytes: 2 * 1024 * 1024, recordBytes: 32 * 1024 * 1024 };

export const tooLarge = ({ recordBytes }: SplitLimits): string =>
  `This record is larger than the limit of ${recordBytes / 1024 / 1024} MB.`;

const [LF, CR, SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [10, 13, 32, 34, 44, 58, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const BETWEEN_VALUES = new Set([9, LF, CR, SPACE, COMMA, ...Buffer.from("\uFEFF")]);

const WRAPPER_HEAD_BYTES = 64 * 1024;
const STARTS_A_LIST = new RegExp(`"(?:${LIST_KEYS.join("|")})"\\s*:\\s*\\[`);
const IS_NO_WRAPPER = /"(?:event_type|eventType|messages|contents|history|input|observations|tasks|span_?id)"\s*:/i;

interface OpenValue {
  line: number;
  parts: Buffer[];
  size: number;
  /** It does not start with a brace, so only the end of its line or its list item ends it. */
  stray: boolean;
}

/**
 * Cuts a stream into its JSON values, whether they come one a line, in a list, or indented one after another.
 * It only follows brackets and quotes, and leaves parsing to the caller. A broken line costs no other line.
 */
export class Splitter {
  #pieces: Piece[] = [];
  /** The depths at which values are given out: the file's own, then that of each list now open. */
  #lists = [0];
  #value: OpenValue | undefined;
  #depth = 0;
  #line = 1;
  #inString = false;
  #escaped = false;
  #lastByte = LF;
  #lastToken = 0;

  constructor(readonly limits: SplitLimits = FILE_LIMITS) {}

  push(chunk: Buffer): Piece[] {
    this.#scan(chunk);
    while (this.#value && this.#value.size > this.limits.openBytes && this.#openWrapper(this.#value));
    if (this.#value && this.#value.size > this.limits.recordBytes) this.#value.parts = [];
    return this.#pieces.splice(0);
  }

  end(): Piece[] {
    if (this.#value) this.#give({ broken: true });
    else if (this.#depth > 0)
      this.#pieces.push({ line: this.#line, problem: "The file ends before its list is closed." });
    return this.#pieces.splice(0);
  }

  get line(): number {
    return this.#line;
  }

  get #listDepth(): number {
    return this.#lists.at(-1) ?? 0;
  }

  #scan(chunk: Buffer): void {
    let start = 0;
    const give = (end: number, broken = false): void => {
      this.#keep(chunk.subarray(start, end));
      this.#give({ broken });
    };
    for (let at = 0; at < chunk.length; at++) {
      if (this.#inString) at = this.#skipText(chunk, at);
      const byte = chunk[at];
      if (byte === undefined) break;
      const startsLine = this.#lastByte === LF || this.#lastByte === CR;
      if (byte === CR || (byte === LF && this.#lastByte !== CR)) this.#line += 1;
      this.#lastByte = byte;

      if (this.#value?.stray) {
        const endsItem = this.#depth > 0 && (byte === COMMA || byte === CLOSE_LIST);
        if (byte !== LF && byte !== CR && !endsItem) continue;
        give(at);
      } else if (this.#value && startsLine && byte === OPEN_OBJECT && !this.#expectsValue()) {
        give(at, true);
      }
      if (!this.#value && this.#depth === this.#listDepth) {
        if (this.#staysBetweenValues(byte)) continue;
        start = at;
        this.#value = { line: this.#line, parts: [], size: 0, stray: byte !== OPEN_OBJECT };
        if (this.#value.stray) continue;
      }
      this.#follow(byte);
      if (this.#value && this.#depth === this.#listDepth) give(at + 1);
    }
    this.#keep(chunk.subarray(start));
  }

  /** Gives the place of the quote or line end that stops the string, or the end of the chunk. */
  #skipText(chunk: Buffer, from: number): number {
    let escaped = this.#escaped;
    let at = from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === LF || byte === CR || (byte === QUOTE && !escaped)) break;
      escaped = !escaped && byte === BACKSLASH;
    }
    this.#escaped = escaped && at === chunk.length;
    return at;
  }

  #follow(byte: number): void {
    if (this.#inString) {
      this.#inString = false;
      return;
    }
    if (byte === QUOTE) this.#inString = true;
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth += 1;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) this.#depth -= 1;
    if (byte > SPACE) this.#lastToken = byte;
  }

  #expectsValue(): boolean {
    return this.#lastToken === OPEN_LIST || this.#lastToken === COMMA || this.#lastToken === COLON;
  }

  #staysBetweenValues(byte: number): boolean {
    if (byte === OPEN_LIST && this.#depth === 0) {
      this.#depth = 1;
      this.#lists.push(1);
    } else if (byte === CLOSE_LIST && this.#depth > 0) {
      this.#depth -= 1;
      this.#lists.pop();
    } else {
      return BETWEEN_VALUES.has(byte);
    }
    return true;
  }

  #keep(bytes: Buffer): void {
    if (!this.#value) return;
    this.#value.parts.push(bytes);
    this.#value.size += bytes.length;
  }

  #give({ broken }: { broken: boolean }): void {
    const { line, parts, size } = this.#value as OpenValue;
    this.#value = undefined;
    this.#depth = this.#listDepth;
    if (size > this.limits.recordBytes) {
      this.#pieces.push({ line, problem: tooLarge(this.limits) });
      return;
    }
    const bytes = parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
    for (const piece of broken ? linesOfBroken(line, bytes) : [{ line, bytes }]) this.#pieces.push(piece);
  }

  /** Reads the value again from its start, this time giving out the items of its list. */
  #openWrapper({ line, parts, size, stray }: OpenValue): boolean {
    if (stray || size > this.limits.recordBytes) return false;
    const head = Buffer.concat(parts, Math.min(size, WRAPPER_HEAD_BYTES)).toString("latin1");
    const list = STARTS_A_LIST.exec(head);
    if (!list || IS_NO_WRAPPER.test(head.slice(0, list.index))) return false;
    const bytes = Buffer.concat(parts);
    const itemsStart = list.index + list[0].length;
    this.#value = undefined;
    this.#line = line;
    this.#depth = this.#listDepth + 1;
    this.#inString = false;
    this.#escaped = false;
    this.#lastByte = OPEN_OBJECT;
    this.#scan(bytes.subarray(1, itemsStart));
    this.#lists.push(this.#depth);
    this.#scan(bytes.subarray(itemsStart));
    return true;
  }
}

/** A line that was cut short takes in the lines after it. This gives them back, each as a value of its own. */
function linesOfBroken(firstLine: number, bytes: Buffer): Piece[] {
  let line = firstLine;
  return bytes
    .toString("latin1")
    .split(/(?<=[\r\n])(?=\{)/)
    .map((text) => {
      const piece = { line, bytes: Buffer.from(text, "latin1") };
      line += text.match(/\r\n?|\n/g)?.length ?? 0;
      return piece;
    });
}
