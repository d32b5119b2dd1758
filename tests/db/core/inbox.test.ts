import { expect, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { cardOf } from "@/lib/server/features/approvals/card";
import { decidedRequests, waitingRequests } from "@/lib/server/features/approvals/inbox";
import { openTestInstall } from "../../support/install";
import { LARGE, shop } from "./shop";

await openTestInstall();

const ids = (briefs) => briefs.map(({ id }) => id);

test("the inbox lists what waits and what was decided, and a card has the customer's words and the target's past", async () => {
  const { propose, decide, approver, agent } = await shop();
  const say = (role, text) => ({ event_type: "message.recorded", conversation_id: "conv_1", role, text });
  await recordEvents(agent, [say("customer", "It broke"), say("agent", "Sorry")]);
  for (const [index, action_id] of ["yes", "no", "open"].entries()) {
    const action = await propose({ ...LARGE, amount: 4800 + index }, { action_id, conversation_id: "conv_1" });
    if (action_id !== "open") await decide(action, action_id === "yes" ? "approved" : "denied");
  }
  expect(ids((await waitingRequests(approver)).mine)).toEqual(["open"]);
  expect(ids(await decidedRequests(approver))).toEqual(["no", "yes"]);
  const card = await cardOf(approver, "open");
  expect([card.customersWords, ids(card.onTarget)]).toEqual([["It broke"], ["no", "yes"]]);
});
