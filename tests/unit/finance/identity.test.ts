import { describe, expect, test } from "vitest";
import { Recogniser } from "@/lib/domain/matching/identity";
import { findZone } from "@/lib/domain/zones";
import { read } from "./read";

const MAPPING = { time: "At", amount: "Sum", fixed_currency: "EUR", refunds: "all" };

const file = (rows, mapping = {}, timeZone = "UTC") => ({
  content: ["At,Sum,Payment,Ref", ...rows].join("\n"),
  options: { mapping: { ...MAPPING, ...mapping }, timeZone },
});

/** For each row of the later file, the line of the earlier one that it is, or null. */
async function linesKnown(earlier, later) {
  const [first, second] = await Promise.all([earlier, later].map(({ content, options }) => read(content, options)));
  const origin = ({ options }) => ({ zone: findZone(options.timeZone) });
  const recogniser = new Recogniser(second.refunds, origin(later), second.file.span);
  for (const row of first.refunds) recogniser.meet(row, origin(earlier));
  recogniser.finish();
  expect(new Set(second.refunds.map(({ id }) => id)).size).toBe(second.refunds.length);
  return second.refunds.map(({ id }) => first.refunds.find((row) => row.id === id)?.line ?? null);
}

const ROWS = ["2026-03-27 10:00:08,30.00,p1,r1", "2026-03-28 10:00:08,30.00,p2,r2", "2026-03-30 11:20:41,12.50,p3,r3"];

describe("a row keeps its identity", () => {
  test.each([
    ["in another zone", file(ROWS, {}, "Europe/Berlin")],
    ["with its payment mapped", file(ROWS, { payment: "Payment" })],
    ["with its refund id mapped", file(ROWS, { reference: "Ref" })],
    ["when a spreadsheet has dropped the seconds", file(ROWS.map((row) => row.replace(/:\d\d,/, ",")))],
    ["when the time of day is left out", file(ROWS.map((row) => row.replace(/ [\d:]+/, "")))],
    [
      "when it is exported in a zone whose clocks change",
      file(["2026-03-27 11:00:08,30.00,p1,r1", "2026-03-28 11:00:08,30.00,p2,r2", "2026-03-30 13:20:41,12.50,p3,r3"]),
    ],
  ])("%s", async (_, later) => {
    expect(await linesKnown(file(ROWS), later)).toEqual([2, 3, 4]);
  });

  test("when its id is taken from another column", async () => {
    expect(await linesKnown(file(ROWS, { reference: "Payment" }), file(ROWS, { reference: "Ref" }))).toEqual([2, 3, 4]);
  });

  test("in a file that overlaps, beside an equal row that is new", async () => {
    const later = [ROWS[2], ROWS[2], "2026-03-31 11:20:41,12.50,p4,r4"];
    expect(await linesKnown(file(ROWS), file(later))).toEqual([4, null, null]);
  });

  test("among rows of one day and amount, by its payment", async () => {
    const [a, b] = ["2026-03-27,30.00,pa,", "2026-03-27,30.00,pb,"];
    const mapping = { payment: "Payment" };
    expect(await linesKnown(file([a], mapping), file([b, a], mapping))).toEqual([null, 2]);
  });
});

test("the next file's rows are new, though they are whole hours or days after the last", async () => {
  const earlier = file(["2026-03-31 22:00:05,30.00,,", "2026-03-31 23:00:05,30.00,,"]);
  expect(await linesKnown(earlier, file(["2026-04-01 00:00:05,30.00,,", "2026-04-01 01:00:05,30.00,,"]))).toEqual([
    null,
    null,
  ]);
  expect(await linesKnown(file(["2026-03-31,30.00,,"]), file(["2026-04-01,30.00,,"]))).toEqual([null]);
});
