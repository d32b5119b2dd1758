import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { openShop, SMALL } from "./shop";

test("the active span names the attempt that ran, and a replay's names only the action", async () => {
  const shop = await openShop();
  const tracer = new BasicTracerProvider().getTracer("agent");
  let active = ROOT_CONTEXT;
  context.setGlobalContextManager({ active: () => active });
  async function inSpan() {
    const span = tracer.startSpan("execute_tool");
    active = trace.setSpan(ROOT_CONTEXT, span);
    await shop.refund(SMALL, { action_id: "act_1" });
    return span.attributes;
  }
  const [ran, replayed] = [await inSpan(), await inSpan()];
  const [{ attempt_id }] = (await shop.deedbook.action("act_1")).attempts;
  expect(ran).toEqual({ "deedbook.action_id": "act_1", "deedbook.attempt_id": attempt_id });
  expect(replayed).toEqual({ "deedbook.action_id": "act_1" });
});
