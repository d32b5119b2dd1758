import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { usd } from "../../support/cases";
import { read } from "./read";

const fixture = (name) => readFileSync(`tests/fixtures/statements/${name}`);
const amounts = ({ refunds }) => refunds.map(({ amount }) => `${amount.minor} ${amount.currency}`);

test("a file in Windows-1252 is decoded, so that its type names and euro signs are read", async () => {
  const columns = { time: "Datum", amount: "Betrag", currency: "Ccy", reference: "Nr", type: "Art" };
  const mapping = { ...columns, refunds: "by_type", refund_types: ["Rückzahlung"] };
  const statement = await read(fixture("windows-1252.csv"), { mapping });
  expect([amounts(statement), statement.file.unreadable]).toEqual([["4800 EUR", "101250 EUR"], []]);
});

describe("Stripe's dashboard export", () => {
  const dashboard = (...rows) => read(["id,Type,Source,Amount,Currency,Created (UTC),Description", ...rows].join("\n"));
  const paid = "txn_1,payment_refund,pyr_1,-48.00,usd,2026-07-15 09:01,";

  test.each([
    "txn_2,payment_refund,pyr_1,48.00,usd,2026-07-16 09:01,",
    "txn_2,refund,pyr_1,48.00,usd,2026-07-16 09:01,",
    "txn_2,adjustment,pyr_1,48.00,usd,2026-07-16 09:01,",
    "txn_2,adjustment,,48.00,usd,2026-07-16 09:01,REFUND FAILURE",
  ])("a refund fails by %s", async (row) => {
    expect((await dashboard(paid, row)).refunds.map(({ reversal }) => reversal)).toEqual([false, true]);
  });

  test("a dispute that was won is no failed refund", async () => {
    expect((await dashboard("txn_2,adjustment,dp_1,48.00,usd,2026-07-16 09:01,Chargeback")).refunds).toEqual([]);
  });

  test("an unknown type is pointed out if it takes money out", async () => {
    const { file } = await dashboard(
      "txn_1,payout,po_1,-900.00,usd,2026-07-15 09:01,",
      "txn_2,goodwill,gw_1,-7.00,usd,2026-07-15 09:01,",
      "txn_3,bonus,bo_1,5.00,usd,2026-07-15 09:01,",
    );
    expect(file.unknownTypes).toEqual([{ type: "goodwill", rows: 1, firstLine: 3 }]);
    expect(file.control).toContainEqual({ part: "unknown", currency: "USD", rows: 1, minor: -700 });
  });

  test("a mapping serves one run, and never replaces the built-in reader", async () => {
    const mapping = { time: "Created (UTC)", amount: "Amount", fixed_currency: "EUR", refunds: "all" };
    const content = `id,Type,Source,Amount,Currency,Created (UTC),Description\n${paid}`;
    const mapped = await read(content, { mapping });
    expect([amounts(mapped), mapped.file.mapped]).toEqual([["4800 EUR"], undefined]);
    expect(amounts(await read(content, { savedMapping: async () => mapping }))).toEqual(["4800 USD"]);
  });
});

describe("Adyen", () => {
  const header = "Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC)";

  test.each(["RefundedExternally", "RefundedExternallyWithInfo", "RefundedBulk", "RefundedInstallment"])(
    "%s is a refund",
    async (type) => {
      expect(amounts(await read(`${header}\n2026-07-15 11:01:00,CEST,${type},M1,EUR,48.00,-`))).toEqual(["4800 EUR"]);
    },
  );

  test("a refund that is credited has come back", async () => {
    const { refunds } = await read(`${header}\n2026-07-15 11:01:00,CEST,Refunded,M1,EUR,,48.00`);
    expect(refunds).toMatchObject([{ reference: "M1", reversal: true }]);
  });

  test("a file of fees has rows and a period, and no refund", async () => {
    const { file, refunds, timeZone } = await read(fixture("adyen-fees-only.csv"));
    expect([file.rows, file.unknownTypes, refunds, timeZone]).toEqual([3, undefined, [], "Europe/Amsterdam"]);
    expect(file.span).toEqual({ first: Date.parse("2026-07-14T22:24:23Z"), last: Date.parse("2026-07-16T00:21:49Z") });
  });
});

describe("PayPal", () => {
  test("the settlement report is in hundredths of every currency, between tagged headings and footers", async () => {
    const statement = await read(fixture("paypal-settlement.csv"));
    expect([amounts(statement), statement.file.unreadable]).toEqual([["150 JPY", "134 GBP"], []]);
    expect(statement.refunds[0]).toMatchObject({
      reference: "REF1",
      paymentKeys: ["PAY1"],
      at: Date.parse("2026-07-15T16:34:59Z"),
      booked: { minor: -150 },
    });
  });

  test("the transaction detail report also lists refunds that were not paid, or were received", async () => {
    const { refunds, file } = await read(`"RH",2026/07/16 03:00:00 -0700,"A","ACCOUNT1",011
"FH",01
"CH","Transaction ID","Transaction Event Code","Transaction Initiation Date","Transaction Completion Date","Transaction Debit or Credit","Gross Transaction Amount","Gross Transaction Currency","Transactional Status"
"SB","R1","T1107",2026/07/15 09:00:00 -0700,2026/07/15 09:00:00 -0700,"DR",4800,"USD","S"
"SB","R2","T1107",2026/07/15 09:00:00 -0700,,"DR",4800,"USD","P"
"SB","R3","T1107",2026/07/15 09:00:00 -0700,2026/07/15 09:00:00 -0700,"CR",4800,"USD","S"
"SC",3
"FF",3`);
    expect([refunds.map(({ reference }) => reference), file.unreadable]).toEqual([["R1"], []]);
  });

  test.each([
    ["Date,Time,Time Zone,Description,Currency,Gross ,Transaction ID,Reference Txn ID", "Payment Refund"],
    ["Datum,Uhrzeit,Zeitzone,Beschreibung,Währung,Brutto,Transaktionscode,Zugehöriger Transaktionscode", "Rückzahlung"],
    [
      "Date,Heure,Fuseau horaire,Description,Devise,Avant commission,Numéro de transaction,Numéro de la transaction de référence",
      "Remboursement de paiement",
    ],
    [
      "Fecha,Hora,Zona horaria,Descripción,Divisa,Bruto ,Id. de transacción,Id. de referencia de trans.",
      "Reembolso de pago",
    ],
    [
      "Data,Ora,Fuso orario,Descrizione,Valuta,Lordo ,Codice transazione,Codice transazione di riferimento",
      "Rimborso di pagamento",
    ],
  ])("the monthly statement: %s", async (header, type) => {
    const text = `${header}\n31/7/2026,23:30:00,America/Los_Angeles,${type},EUR,"-24,90",T1,S1`;
    for (const content of [text, iconv.encode(text, "windows-1252")]) {
      expect((await read(content)).refunds).toMatchObject([
        { reference: "T1", paymentKeys: ["S1"], at: Date.parse("2026-08-01T06:30Z"), amount: { minor: 2490 } },
      ]);
    }
  });
});

test("a mapping can name separate date, time and zone columns", async () => {
  const columns = { time: "Day", clock: "At", zone: "Where", amount: "Sum" };
  const mapping = { ...columns, fixed_currency: "USD", refunds: "negative" };
  const { refunds } = await read("Day,At,Where,Sum\n2026-07-31,23:30:00,PDT,-1.00", { mapping });
  expect(refunds[0].at).toBe(Date.parse("2026-08-01T06:30Z"));
});

test("the accounting format's brackets and dashes are read", async () => {
  const mapping = { time: "Day", amount: "Sum", fixed_currency: "USD", refunds: "negative" };
  const rows = ["$(0.01)", "-", " $ -   ", "(2.50) $", "$5.00"].map((sum) => `2026-07-01,${sum}`);
  const { refunds, file } = await read(["Day,Sum", ...rows].join("\n"), { mapping });
  expect([refunds.map(({ booked }) => booked), file.unreadable]).toEqual([[usd(-1), usd(-250)], []]);
});

describe("a mapping by type", () => {
  const columns = { time: "Day", amount: "Sum", reference: "Id", type: "Art" };
  const mapping = { ...columns, fixed_currency: "EUR", refunds: "by_type", refund_types: ["Rückzahlung"] };
  const fileOf = (...rows) => ["Art,Sum,Id,Day", ...rows.map((row) => `${row},2026-07-01`)].join("\n");

  test("that finds no refund names the types that it met, though no amount has a sign", async () => {
    const { refunds, file } = await read(iconv.encode(fileOf("Rückzahlung,48.00,a"), "cp850"), { mapping });
    expect([refunds, file.unknownTypes]).toMatchObject([[], [{ rows: 1, firstLine: 2 }]]);
    const sound = await read(fileOf("Rückzahlung,48.00,a", "Zahlung,9.00,b"), { mapping });
    expect([amounts(sound), sound.file.unknownTypes]).toEqual([["4800 EUR"], undefined]);
  });

  test.each([
    [["48.00,a", "-48.00,b", "-7.00,c"], ["b", "c"], 2],
    [["48.00,a", "-48.00,b", "7.00,c"], ["a", "c"], 3],
    [["-48.00,a", "48.00,a"], ["a"], 3],
    [["-48.00,a", "-48.00 USD,b"], ["a"], 3],
  ])("takes no row of another sign or currency for one more refund: %j", async (rows, kept, line) => {
    const { refunds, file } = await read(fileOf(...rows.map((row) => `Rückzahlung,${row}`)), { mapping });
    expect([refunds.map(({ reference }) => reference), file.unreadable]).toMatchObject([kept, [{ line }]]);
  });

  test("reads an id that is written as a formula, to keep its zeros", async () => {
    const { refunds } = await read(fileOf('Rückzahlung,48.00,="0012"'), { mapping });
    expect(refunds).toMatchObject([{ reference: "0012" }]);
  });
});
