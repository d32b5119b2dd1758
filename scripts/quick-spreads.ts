import { parse } from "acorn";
import { simple } from "acorn-walk";

/**
 * Node 20 makes a new hidden class each time it runs `{ ...one, more }`. That takes twenty times as long as it should,
 * and slows whatever reads the object. `{ ...null, ...one, more }` means the same, and takes V8's ordinary path.
 */
export function withQuickSpreads(code: string): string {
  const starts: number[] = [];
  simple(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
    ObjectExpression({ properties: [first, second] }) {
      if (first?.type === "SpreadElement" && second) starts.push(first.start);
    },
  });
  const cuts = [0, ...starts.sort((a, b) => a - b)];
  return cuts.map((from, place) => code.slice(from, cuts[place + 1])).join("...null, ");
}
