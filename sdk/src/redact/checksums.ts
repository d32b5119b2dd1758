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

/** ISO 13616: with its first four characters moved to the end, an IBAN leaves 1 when divided by 97. */
export function isIban(compact: string): boolean {
  const rotated = compact.slice(4) + compact.slice(0, 4);
  return BigInt(rotated.replace(/[A-Z]/g, (letter) => String(Number.parseInt(letter, 36)))) % 97n === 1n;
}
