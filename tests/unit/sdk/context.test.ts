import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { carry, currentContext, withCarrier, withContext } from "@/sdk/src";

test("each async call keeps its own ids", async () => {
  const later = (conversation_id, ms) => withContext({ conversation_id }, () => sleep(ms).then(currentContext));
  const [a, b] = await Promise.all([later("a", 5), later("b", 1)]);
  expect([a.conversation_id, b.conversation_id, a.trace_id === b.trace_id]).toEqual(["a", "b", false]);
});

test("an inner context keeps the trace, unless it is another conversation", () => {
  withContext({ conversation_id: "a", trace_id: "tr_1" }, () => {
    expect(withContext({ job_id: "j" }, currentContext).trace_id).toBe("tr_1");
    expect(withContext({ conversation_id: "b" }, currentContext).trace_id).not.toBe("tr_1");
  });
});

test("a carrier takes ids and authority across a queue, and scopes never widen", () => {
  const sent = { trace_id: "tr_1", on_behalf_of: "Zoë", agent: { id: "a", version: "2" }, scopes: ["read", "write"] };
  const carrier = withContext(sent, carry);
  expect(carrier).toMatch(/^[\w-]+$/);
  const received = withCarrier(carrier, currentContext, { job_id: "j", scopes: ["write", "admin"] });
  expect(received).toEqual({ ...sent, job_id: "j", scopes: ["write"] });
  expect(() => withCarrier("nonsense", currentContext)).toThrow("not a carrier");
});
