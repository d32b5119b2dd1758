import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { csvResponse } from "@/lib/server/platform/csv";

const cellsOf = async (values) =>
  parse(await csvResponse("x", { value: (value) => value }, values).text(), { from: 2 }).flat();

test("text that a spreadsheet would run is made inert", async () => {
  const cells = await cellsOf(["=1+1", "+1", "-1", "@SUM(A1)", " =1+1", "\n=1+1", "＝1+1"]);
  expect(cells).toEqual(["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'=1+1", "'=1+1", "'＝1+1"]);
});

test("a semicolon cannot start a new cell", async () => {
  expect(await csvResponse("x", { a: (value) => value }, ["a;=1+1"]).text()).toContain('"a;=1+1"');
});

test("money and numbers stay numbers, negative ones too", async () => {
  const cells = await cellsOf([{ minor: -4800, currency: "USD" }, { minor: 4800, currency: "JPY" }, -3, "=x"]);
  expect(cells).toEqual(["-48.00", "4800", "-3", "'=x"]);
});

test("every row arrives, under a file name that cannot break the header", async () => {
  expect(await cellsOf(Array.from({ length: 1201 }, (_, index) => index))).toHaveLength(1201);
  expect(csvResponse('a"\r\nb', {}, []).headers.get("content-disposition")).toBe('attachment; filename="a-b.csv"');
});
