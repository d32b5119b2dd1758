import type { Money } from "@/sdk/src/contract";

export const NO_DECIMALS = new Set("BIF CLP DJF GNF ISK JPY KMF KRW MGA PYG RWF UGX VND VUV XAF XOF XPF".split(" "));
export const THREE_DECIMALS = new Set("BHD IQD JOD KWD LYD OMR TND".split(" "));

/** The name of something counted that is not money, such as `MILES`. A currency's code has three letters. */
export const UNIT_NAME = /^[A-Z][A-Z_]{3,19}$/;

export const isUnit = (currency: string): boolean => currency.length > 3;

export function minorDigits(currency: string): number {
  const code = currency.toUpperCase();
  if (NO_DECIMALS.has(code) || isUnit(code)) return 0;
  return THREE_DECIMALS.has(code) ? 3 : 2;
}

/** `"-48.5"` in USD is -4850. Undefined unless the text is a plain decimal that the currency holds exactly. */
export function toMinor(major: string, currency: string): number | undefined {
  const [, sign, whole, fraction = ""] = /^([+-]?)(\d+)(?:\.(\d+))?$/.exec(major) ?? [];
  const digits = minorDigits(currency);
  if (whole === undefined || /[1-9]/.test(fraction.slice(digits))) return undefined;
  const minor = Number(whole + fraction.slice(0, digits).padEnd(digits, "0"));
  if (!Number.isSafeInteger(minor)) return undefined;
  return sign === "-" && minor !== 0 ? -minor : minor;
}

/** A count of hundredths in the currency's own minor units, if those hold it exactly. */
export const fromHundredths = (hundredths: number, currency: string): number | undefined =>
  toMinor(toMajor({ minor: hundredths, currency: "USD" }), currency);

/** An amount as Stripe's API gives it. ISK and UGX have no decimals, but it counts them in hundredths. */
export const fromStripe = ({ minor, currency }: Money): Money => ({
  minor: currency === "ISK" || currency === "UGX" ? Math.round(minor / 100) : minor,
  currency,
});

/** The amount as a plain decimal, such as `48.00`. */
export function toMajor({ minor, currency }: Money): string {
  const digits = minorDigits(currency);
  const text = String(Math.abs(minor)).padStart(digits + 1, "0");
  const unsigned = digits === 0 ? text : `${text.slice(0, -digits)}.${text.slice(-digits)}`;
  return minor < 0 ? `-${unsigned}` : unsigned;
}

const formats = new Map<string, Intl.NumberFormat>();

export function formatMoney(money: Money): string {
  const { currency } = money;
  if (isUnit(currency)) return `${money.minor.toLocaleString("en-US")} ${currency.toLowerCase().replaceAll("_", " ")}`;
  let format = formats.get(currency);
  if (!format) {
    const digits = minorDigits(currency);
    const options = { currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
    format = new Intl.NumberFormat("en-US", { style: "currency", ...options });
    formats.set(currency, format);
  }
  return format.format(toMajor(money) as `${number}`);
}

/** Money from a table's two columns. */
export const moneyOf = (minor: number | null, currency: string | null): Money | null =>
  minor === null || currency === null ? null : { minor, currency };
