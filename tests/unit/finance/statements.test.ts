import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NeedsAnswer, UnreadableFile } from "@/lib/sources/statements/problems";
import { readStatement } from "@/lib/sources/statements/statement";
import { usd } from "../../support/cases";
import { damaged } from "../../support/damage";
import { keys, read } from "./read";

const month = readFileSync("tests/fixtures/cases/month.csv", "utf8");
const withoutLines = ({ refunds }) => refunds.map(({ line, ...row }) => row);
const stripe = (...rows) => ["created,currency,gross,reporting_category,source_id", ...rows].join("\n");

test("Stripe's itemized report gives each refund in the customer's currency", async () => {
  const { refunds, file, timeZone } = await read(month);
  expect(refunds).toHaveLength(10);
  expect(refunds[3]).toEqual({
    line: 5,
    reversal: false,
    id: "txn_unknown_1",
    reference: "rf_unknown_1",
    paymentKeys: ["pay_unknown"],
    actionKey: "act_unknown_1",
    at: Date.parse("2026-07-15T09:01:00Z"),
    amount: usd(4800),
    mayBeConverted: false,
    booked: usd(-4800),
  });
  expect(refunds[6]).toMatchObject({ amount: { minor: 4800, currency: "JPY" }, booked: usd(-3168) });
  expect(file).toMatchObject({ rows: 11, control: [{ part: "other", currency: "USD", rows: 1, minor: 12000 }] });
  expect(timeZone).toBe("UTC");
});

describe("the same statement, saved another way", () => {
  const european = month.replaceAll(",", ";").replace(/(\d)\.(\d)/g, "$1,$2");
  const variants = {
    "semicolons and decimal commas": european,
    "tabs in UTF-16": Buffer.from(`\ufeff${month.replaceAll(",", "\t").replaceAll("\n", "\r\n")}`, "utf16le"),
    "UTF-8 with a byte-order mark": `\ufeff${month}`,
    "Windows-1252": Buffer.from(month.replaceAll("Order refund", "Rückzahlung"), "latin1"),
    "headings in capitals": month.replace(/^.*/, (header) => header.toUpperCase().replaceAll("_", " ")),
    "values in another case": month.replaceAll(",usd,", ",USD,").replaceAll(",refund,", ", Refund ,"),
    "day first": month.replaceAll("2026-07-15", "15/07/2026"),
    "month first, with a 12-hour clock": month.replace(/2026-07-15 0(\S{7})/g, "7/15/26 $1 AM"),
    "month names": month.replaceAll("2026-07-15", "15 Jul 2026"),
    "another offset": month.replace(/ 09(:\d\d:00)/g, "T11$1+02:00"),
    "brackets for negatives": month.replace(/,-([\d.]+)/g, ",($1)"),
    "a title and empty rows": `Balance report, July\n\n${month.replaceAll("\ntxn", "\n,,,\n\ntxn")}`,
    "a separator line": `sep=;\n${european}`,
    "a line of totals": `${month}Total,,,-324.75,3.78,-328.53,,,,,,,\n`,
    "two copies, one below the other": month + month,
  };
  test.each(Object.entries(variants))("%s", async (_, content) => {
    const statement = await read(content);
    expect(statement.file.unreadable).toEqual([]);
    expect(withoutLines(statement)).toEqual(withoutLines(await read(month)));
  });

  test("XLSX, with typed dates and numbers behind a cover sheet", async () => {
    const statement = await readStatement("tests/fixtures/statements/month.xlsx", { keys });
    expect(withoutLines(statement)).toEqual(withoutLines(await read(month)));
  });
});

describe("what can be read two ways", () => {
  const dates = stripe("01/07/2026 09:00,usd,-1.00,refund,re_1");
  const numbers = stripe('2026-07-01,jpy,"-4,000",refund,re_1');

  test("is asked, with its line and value", async () => {
    const question = { about: "dateOrder", line: 2, column: "created", value: "01/07/2026 09:00" };
    await expect(read(dates)).rejects.toMatchObject({ question });
    await expect(read(numbers)).rejects.toMatchObject({ question: { about: "decimalMark", value: "-4,000" } });
  });

  test("is read as answered", async () => {
    expect((await read(dates, { dateOrder: "month-first" })).refunds[0].at).toBe(Date.parse("2026-01-07T09:00Z"));
    expect((await read(numbers, { decimalMark: "point" })).refunds[0].amount.minor).toBe(4000);
  });

  test("is not asked when a later row shows which", async () => {
    const dated = await read(`${dates}\n31/07/2026 09:00,usd,1.00,charge,ch_1`);
    expect(dated.refunds[0].at).toBe(Date.parse("2026-07-01T09:00Z"));
    expect((await read(`${numbers}\n2026-07-02,usd,1.50,charge,ch_1`)).refunds[0].amount.minor).toBe(4000);
  });

  test("is asked when other rows disagree", async () => {
    const mixed = `${dates}\n31/07/2026,usd,1.00,charge,ch_1\n07/31/2026,usd,1.00,charge,ch_2`;
    await expect(read(mixed)).rejects.toMatchObject({ question: { about: "dateOrder" } });
  });
});

test("a time with no zone is read in the zone asked for, and one with a zone is not", async () => {
  const asked = { timeZone: "America/New_York" };
  const [local] = (await read(stripe("2026-07-01 09:00,usd,-1.00,refund,re_1"), asked)).refunds;
  expect(local.at).toBe(Date.parse("2026-07-01T13:00Z"));
  expect((await read(month, asked)).refunds[0].at).toBe(Date.parse("2026-07-15T09:01Z"));
});

test("an unreadable row is listed with its line and cause, and its neighbours are kept", async () => {
  const { refunds, file } = await read(
    stripe(
      '2026-07-01,kwd,-12.345,refund,re_1\n2026-07-01,usd,5.00,"two\nlines",x',
      "2026-07-01,usd,ana@example.com,refund,re_2",
      "2026-02-30,usd,-1.00,refund,re_3",
      "2026-07-01,jpy,-10.50,refund,re_4",
      "2026-07-01,dollars,-1.00,refund,re_5",
      "2026-07-01,usd,-1.00,refund,8.51561E+15",
      "2026-07-01,kwd,-1.50,refund,re_1",
      "2026-07-01,usd,-1,00,refund,re_6",
      "2026-07-01,usd,-1",
    ),
  );
  expect(refunds.map(({ amount }) => amount)).toEqual([{ minor: 12345, currency: "KWD" }]);
  expect(file.unreadable.map(({ line, cause }) => `${line} ${cause}`)).toEqual([
    '5 "gross" is not a number with a decimal point.',
    '6 "created" is not a date.',
    '7 "gross" has more than 0 decimals, or is too large.',
    '8 "currency" is not a three-letter currency code.',
    expect.stringMatching(/^9 "source_id" has been rounded by a spreadsheet/),
    "10 It has the id of line 2, with another amount.",
    expect.stringMatching(/^11 The row has more cells than the header/),
    expect.stringMatching(/^12 The row has 3 cells, and the header 5/),
  ]);
  expect(file.rows).toBe(10);
});

test.each([
  ["", /empty/],
  [stripe('2026-07-01,usd,-1.00,"refund,re_1'), /quotation mark is never closed/],
  [Buffer.from("504b030400000000", "hex"), /not an XLSX workbook/],
  [Buffer.from("d0cf11e0a1b11ae1", "hex"), /old or password-protected Excel/],
  ["just a sentence", /No row of column names/],
])("a file that is no statement is refused with the cause: %#", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("Stripe's dashboard export: a charge as the source is the payment, and a failure is a reversal", async () => {
  const { refunds } = await read(`id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),action_id (metadata)
txn_1,refund,ch_1,-48.00,0.00,-48.00,usd,2026-07-15 09:01,act_1
txn_2,refund_failure,re_2,48.00,0.00,48.00,usd,2026-07-16 09:01,`);
  expect(refunds).toMatchObject([
    { id: "txn_1", reference: undefined, paymentKeys: ["ch_1"], actionKey: "act_1", mayBeConverted: true },
    { reference: "re_2", reversal: true, amount: usd(4800) },
  ]);
});

describe("Adyen", () => {
  const settlement = (
    zone,
  ) => `Psp Reference,Merchant Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC)
P1,order_1,2026-07-15 11:01:00,${zone},Refunded,M1,EUR,48.00,
P2,order_2,2026-07-15 11:01:00,${zone},Settled,M2,EUR,,100.00
,,2026-07-15 11:01:00,${zone},Fee,Transaction Fees,,,`;

  test("settlement details, in the account's zone", async () => {
    const { refunds, timeZone, file } = await read(settlement("CEST"));
    const at = Date.parse("2026-07-15T09:01Z");
    expect(refunds).toMatchObject([{ reference: "M1", paymentKeys: ["P1", "order_1"], at, booked: { minor: -4800 } }]);
    expect([timeZone, file.unreadableRows]).toEqual(["Europe/Amsterdam", 0]);
  });

  test("an abbreviation that names several zones is asked", async () => {
    await expect(read(settlement("CST"))).rejects.toMatchObject({ question: { about: "timeZone", value: "CST" } });
    const { refunds } = await read(settlement("CST"), { timeZone: "Asia/Shanghai" });
    expect(refunds[0].at).toBe(Date.parse("2026-07-15T03:01Z"));
  });

  test("payment accounting counts a refund's two rows once", async () => {
    const { refunds, file } =
      await read(`Psp Reference,Booking Date,TimeZone,Record Type,Main Currency,Main Amount,Modification Psp Reference
P1,2026-07-15 11:01:00,CEST,SentForRefund,EUR,48.00,M1
P1,2026-07-17 02:00:00,CEST,Refunded,EUR,48.10,M1
P1,2026-07-20 02:00:00,CEST,RefundedReversed,EUR,48.00,M1`);
    expect(refunds.map(({ reference, reversal }) => [reference, reversal])).toEqual([
      ["M1", false],
      ["M1", true],
    ]);
    expect(file.control).toEqual([{ part: "repeated", currency: "EUR", rows: 1, minor: 4810 }]);
  });
});

test("PayPal: only completed refunds that this account paid", async () => {
  const { refunds } = await read(`Date,Time,TimeZone,Type,Status,Currency,Gross,Transaction ID,Reference Txn ID
07.09.2026,02:01:00,PDT,Payment Refund,Completed,EUR,"-1.024,90",T1,S1
07.09.2026,02:01:00,PDT,Payment Refund,Completed,EUR,"24,90",T2,S2
07.09.2026,02:01:00,PDT,Payment Refund,Pending,EUR,"-24,90",T3,S3`);
  expect(refunds).toMatchObject([{ reference: "T1", amount: { minor: 102490 }, at: Date.parse("2026-09-07T09:01Z") }]);
});

describe("any other file", () => {
  const file = "Refunds for July\nWhen;Cents;What\n2026-07-01;4800;back\n2026-07-01;4800;back\n2026-07-02;900;sale";
  const mapping = {
    time: "when",
    amount: "Cents",
    minor_units: true,
    fixed_currency: "eur",
    refunds: "by_type",
    type: "What",
    refund_types: ["Back"],
  };

  test("asks for a mapping, with a preview", async () => {
    const { question } = await read(file).catch((error) => error);
    expect(question.columns).toEqual(["When", "Cents", "What"]);
    expect(question.sample[0]).toEqual(["2026-07-01", "4800", "back"]);
  });

  test("keeps equal rows apart, under ids that are the same next time", async () => {
    const { refunds } = await read(file, { mapping });
    expect(refunds.map(({ amount }) => amount)).toEqual(Array(2).fill({ minor: 4800, currency: "EUR" }));
    const again = await read(file.replace("Refunds for July\n", ""), { savedMapping: async () => mapping });
    expect(again.refunds.map(({ id }) => id)).toEqual(refunds.map(({ id }) => id));
  });

  test("refuses a mapping that names a missing column", async () => {
    await expect(read(file, { mapping: { ...mapping, reference: "Ref" } })).rejects.toThrow(/column "Ref"/);
  });
});

const REAL = "../shared/data/payments";

test.skipIf(!existsSync(REAL))("real exports are recognised and read whole", async () => {
  const rows = {};
  for (const name of readdirSync(REAL)) {
    const { file } = await readStatement(join(REAL, name), { keys });
    expect(file.unreadable).toEqual([]);
    rows[name] = file.rows;
  }
  expect(rows).toEqual({
    "paypal-activity.csv": 5,
    "stripe-itemized-2023-04.csv": 7,
    "stripe-itemized-2023-10.csv": 12,
    "stripe-itemized-2025-01.csv": 2,
  });
});

test("a damaged statement is read with exact amounts, asked about, or refused by name", async () => {
  await fc.assert(
    fc.asyncProperty(damaged(month), async (text) => {
      const outcome = await read(text).catch((error) => error);
      if (outcome instanceof NeedsAnswer || outcome instanceof UnreadableFile) return;
      if (outcome instanceof Error) throw outcome;
      for (const { amount, at } of outcome.refunds) expect([amount.minor, at].every(Number.isSafeInteger)).toBe(true);
    }),
    { seed: 5, numRuns: 200 },
  );
});
