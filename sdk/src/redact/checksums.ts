const ISSUED_RANGES = /^(?:4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6[0245]\d{14,17})$/;

/** A number in a range that card networks issue, with a right Luhn digit. Most long ids fail one or the other. */
export function isCardNumber(digits: string): boolean {
  if (!ISSUED_RANGES.test(digits)) return false;
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const weighted = Number(digits[digits.length - 1 - place]) * (place % 2 === 0 ? 1 : 2);
    sum += weighted > 9 ? weighted - 9 : weighted;
  }
  return sum % 10 === 0;
}

/** The countries whose IBANs have each length. */
export const IBAN_LENGTHS: Record<number, string> = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};

/** ISO 13616: with its first four characters moved to the end, an IBAN leaves 1 when divided by 97. */
export function isIban(compact: string): boolean {
  const rotated = compact.slice(4) + compact.slice(0, 4);
  return BigInt(rotated.replace(/[A-Z]/g, (letter) => String(Number.parseInt(letter, 36)))) % 97n === 1n;
}
