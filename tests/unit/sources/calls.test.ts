import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openArguments } from "@/lib/sources/calls/open";
import { outcomeOf } from "@/lib/sources/calls/outcome";
import { parsePython } from "@/lib/sources/calls/python";

const REFUND = { id: "re_1" };
const TEXT = JSON.stringify(REFUND);
const parts = (text) => [{ type: "text", text }];
const toolMessage = (kwargs) => ({ lc: 1, id: ["ToolMessage"], kwargs: { tool_call_id: "c1", ...kwargs } });

test.each(
  Object.entries({
    JSON: TEXT,
    "a Python dict": "{'id': 're_1'}",
    "a dataclass": "Refund(id='re_1')",
    "one part": parts(TEXT)[0],
    "an MCP result": { content: parts(TEXT) },
    "FastMCP's result": { content: parts(TEXT), structuredContent: { result: TEXT } },
    "a ToolMessage": { output: toolMessage({ content: TEXT }) },
    "a Python ToolMessage": { type: "tool", data: { content: "{'id': 're_1'}", tool_call_id: "c1" } },
    "MCP inside LangChain": JSON.stringify(toolMessage({ content: JSON.stringify({ content: parts(TEXT) }) })),
  }),
)("a result is found inside %s", (_, recorded) => {
  expect(outcomeOf(recorded)).toEqual({ result: "succeeded", output: REFUND });
});

test.each([
  [[{ name: "a.txt", type: "file" }]],
  [{ type: "text", text: "Hello", author: "Ann" }],
  [{ content: [], page: 1 }],
  [{ result: "re_1" }],
  [{ output: { id: 1 } }],
  [{ id: "re_1", error: null, errors: [] }],
  [{ imported: 9, errors: ["row 3"] }],
  ["Errors: 0"],
])("%j is the tool's own, and a success", (output) => {
  expect(outcomeOf(output)).toEqual({ result: "succeeded", output });
});

test.each([
  ["An error occurred while running the tool. Please try again. Error: Already refunded", "rejected"],
  ["An error occurred while running the tool. Please try again. Error: Request timed out.", "timeout_unknown"],
  ["An error occurred while running the tool. Please try again.", "timeout_unknown"],
  ["Tool 'refund' timed out after 50ms.", "timeout_unknown"],
  ["Tool execution was not approved.", "rejected"],
  ["ValueError: no such payment", "rejected"],
  [{ result: "Error: no such payment" }, "rejected"],
  [{ error: { code: "charge_already_refunded" } }, "rejected"],
  [{ error: "Too many requests" }, "rate_limited"],
  [{ success: false, message: "Gateway timeout" }, "timeout_unknown"],
  [{ data: null, errors: [{ message: "Not allowed" }] }, "rejected"],
  [{ status: "succeeded", error: "No receipt was sent" }, "timeout_unknown"],
  [toolMessage({ content: "Already refunded", status: "error" }), "rejected"],
  [{ content: [], isError: true }, "timeout_unknown"],
])("%j is %s", (recorded, result) => expect(outcomeOf(recorded).result).toBe(result));

test("behind the gate, only a plain refusal frees a retry", () => {
  const resultOf = (text) => outcomeOf({ content: parts(text), isError: true }, { gated: true }).result;
  expect(["Card declined", "KeyError: 'id'"].map(resultOf)).toEqual(["rejected", "timeout_unknown"]);
});

test("a failure that is data stays where the output's field rules reach it", () => {
  const output = { error: "declined", note: "private" };
  expect(outcomeOf(JSON.stringify(output), { failed: true })).toEqual({ result: "rejected", output });
});

test("a long integer keeps its digits through MCP's structured result", () => {
  const text = '{"id":9007199254740993}';
  const { output } = outcomeOf({ content: parts(text), structuredContent: JSON.parse(text) });
  expect(output).toEqual({ id: "9007199254740993" });
});

test.each([
  [{ args: [], sanitize_inputs_outputs: false, kwargs: REFUND }, REFUND],
  [{ type: "tool_call", name: "refund", id: "c1", args: REFUND }, REFUND],
  ["{'args': ('pay_1', 48), 'kwargs': {'a': None}}", { "*args": ["pay_1", 48], a: null }],
  [
    { command: "ls", args: [], kwargs: {} },
    { command: "ls", args: [], kwargs: {} },
  ],
])("the arguments in %j are %j", (recorded, input) => expect(openArguments(recorded)).toEqual(input));

describe("Python's repr", () => {
  test("is read with the types that tools use", () => {
    const text = String.raw`{'a': Decimal('48.00'), 'b': <Currency.USD: 'usd'>, 'c': datetime.date(2026, 7, 15), 'd': "it's\n\xe9\U0001f600", 'e': {1, 2}, 'f': 9007199254740993, 1: <Db object at 0x1>}`;
    expect(parsePython(text)).toEqual({
      ...{ a: "48.00", b: "usd", c: "datetime.date(2026, 7, 15)", d: "it's\né😀", e: [1, 2] },
      ...{ f: "9007199254740993", 1: "<Db object at 0x1>" },
    });
  });

  test.each(["{'a': 'cut", "{'a': 1} and more", "[see above]", '{"a":1 "cut', `[${"{'a': ".repeat(1e5)}`])(
    "is not found in broken text (%#)",
    (text) => expect(parsePython(text)).toBeUndefined(),
  );

  test("gives back any value that was printed", () => {
    const repr = (value) => {
      if (typeof value === "string") return `'${value.replace(/['\\]/g, "\\$&")}'`;
      if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
      if (typeof value !== "object" || !value) return { true: "True", false: "False", null: "None" }[value] ?? value;
      return `{${Object.entries(value).map(([key, member]) => `${repr(key)}: ${repr(member)}`)}}`;
    };
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        ...[fc.string({ unit: "binary" }), fc.integer(), fc.boolean(), fc.constant(null)],
        ...[fc.array(tie("value")), fc.dictionary(fc.string(), tie("value"))],
      ),
    }));
    const property = fc.property(value, (a) => void expect(parsePython(repr({ a }))).toEqual({ a }));
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});
