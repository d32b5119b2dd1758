import { describe, expect, test } from "vitest";
import { withQuickSpreads } from "@/scripts/quick-spreads";

describe("the bundle's spreads", () => {
  test("an object that begins with a spread and goes on is rewritten, at any depth", () => {
    expect(withQuickSpreads("f({ ...a, b: { ...c, ...d } }, (e = { ...g, h }) => e);")).toBe(
      "f({ ...null, ...a, b: { ...null, ...c, ...d } }, (e = { ...null, ...g, h }) => e);",
    );
  });

  test("copies, patterns, lists and text are left alone", () => {
    const code = 'const { ...all } = { ...a }, b = { c, ...d }, e = [...f, g], h = "{ ...i, j }", k = /{ ...l, m }/;';
    expect(withQuickSpreads(code)).toBe(code);
  });

  test("a member named __proto__ stays a member, and text before it may be in any script", () => {
    const code = `["𝒳é", { ...JSON.parse('{"__proto__":{"admin":true}}'), b: 2 }][1]`;
    const made = new Function(`return ${withQuickSpreads(code)}`)();
    expect(withQuickSpreads(code)).not.toBe(code);
    expect(Object.keys(made)).toEqual(["__proto__", "b"]);
    expect(made.admin).toBeUndefined();
  });
});
