import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "@/sdk/src/json";
import { getPath, setPath, withoutPaths } from "@/sdk/src/paths";

test("an integer past 2^53 keeps its digits, and nothing else changes", () => {
  const text =
    '{"a":9007199254740993,"b":[-9007199254740993,9007199254740991,0.12345678901234567],"c":"\\" 9007199254740993"}';
  expect(parseJson(text)).toEqual({
    a: "9007199254740993",
    b: ["-9007199254740993", 9007199254740991, 0.12345678901234566],
    c: '" 9007199254740993',
  });
  expect(() => parseJson("{9007199254740993:1}")).toThrow(SyntaxError);
});

test("any integer survives beside any string", () => {
  const property = fc.property(fc.string(), fc.bigInt(), (text, integer) => {
    const [same, number] = parseJson(`[${JSON.stringify(text)},${integer}]`);
    expect([same, BigInt(number)]).toEqual([text, integer]);
  });
  fc.assert(property, { seed: 1 });
});

test("paths to leave out pass through arrays and dotted keys", () => {
  const input = { items: [{ sku: 1, at: 2 }, { at: 3 }], "http.at": 4, at: 5 };
  expect(withoutPaths(input, "input", ["input.items.at", "input.http.at", "output.at"])).toEqual({
    items: [{ sku: 1 }, {}],
    at: 5,
  });
});

test("setting a path copies, and reaches no prototype", () => {
  const before = { input: { items: [{ qty: 1 }] } };
  expect(setPath(before, "input.items.0.qty", 2)).toEqual({ input: { items: [{ qty: 2 }] } });
  expect(getPath(before, "input.items.0.qty")).toBe(1);
  expect(JSON.stringify(setPath({}, "__proto__.admin", true))).toBe('{"__proto__":{"admin":true}}');
  expect([{}.admin, getPath({}, "constructor")]).toEqual([undefined, undefined]);
});
