import type { DecimalMark } from "./problems";
import type { Cell } from "./table";

/** A spreadsheet keeps 15 digits, so 48.099999999999994 is 48.1. */
const plain = (value: number): string => String(Number(value.toPrecision(15)));

const SIGNED =
  /^(\(?)\s*([+-]?)\s*(?:[A-Z]{3}|[A-Z]{0,2}\p{Sc})?\s*([+-]?)([\d.,][\d.,' ]*?)\s*(?:[A-Z]{3}|\p{Sc})?(-?)(\)?)$/u;

const SPELLINGS: Record<DecimalMark, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$/,
};

/** Empty, or the dash that the accounting format shows for none. */
export const isBlank = (text: string): boolean => text === "" || /^\p{Sc}?\s*[-−–—]\s*\p{Sc}?$/u.test(text);

/** A number as a plain decimal, such as `-1234.5`, if it is one when read with this decimal mark. */
export function readNumber(cell: Cell, mark: DecimalMark): string | undefined {
  if (typeof cell !== "string") return typeof cell === "number" ? plain(cell) : undefined;
  const spelled = cell.normalize("NFKC").replace(/[−–]/g, "-").replace(/’/g, "'").trim();
  // The accounting format puts the currency outside the brackets, as in `$(0.01)`.
  const text = spelled.replace(/^([^\d(]{1,5})\(/, "($1").replace(/\)([^\d)]{1,5})$/, "$1)");
  if (/^[+-]?\d([.,]\d+)?e[+-]?\d{1,2}$/i.test(text)) return plain(Number(text.replace(",", ".")));

  const [, opened, before, after, digits = "", trailing, closed] = (text.length <= 40 && SIGNED.exec(text)) || [];
  const [, whole, fraction] = SPELLINGS[mark].exec(digits) ?? [];
  const signs = `${opened}${before}${after}${trailing}`;
  if (!digits || whole === undefined || signs.length > 1 || Boolean(opened) !== Boolean(closed)) return undefined;
  const sign = signs === "" || signs === "+" ? "" : "-";
  return `${sign}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}`;
}
