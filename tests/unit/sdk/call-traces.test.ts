import { expect, test } from "vitest";
import { CallTraces } from "@/cli/mcp/traces";

test("a call keeps its trace past one that overlapped it, but not past a later change", () => {
  const traces = new CallTraces();
  const first = traces.traceOf("first");
  traces.traceOf("parallel");
  traces.tookEffect("first");
  traces.tookEffect("parallel");
  expect(traces.traceOf("first")).toBe(first);

  traces.traceOf("later");
  traces.tookEffect("later");
  expect(traces.traceOf("first")).not.toBe(first);
});
