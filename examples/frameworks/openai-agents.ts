import { setTimeout as sleep } from "node:timers/promises";
import { Agent, Runner, setTracingDisabled } from "@openai/agents";
import { guardedTool, guardRunner } from "deedbook-sdk/openai-agents";
import { z } from "zod";
import { closeShop, request } from "../shop";
import { check, createRefund } from "./refunds";
import { scriptedModel } from "./scripted/openai-agents";
import { refundTwice } from "./scripted/script";

// Otherwise the framework sends its own traces to OpenAI.
setTracingDisabled(true);

const refund = guardedTool(
  {
    name: "refund",
    description: "Refund a payment, in cents",
    parameters: z.object({ payment_id: z.string(), amount: z.int() }),
    execute: createRefund,
  },
  { check },
);

const agent = new Agent({ name: "support", model: scriptedModel(refundTwice(request.refund)), tools: [refund] });
const runner = guardRunner(new Runner({ tracingDisabled: true }), { conversation_id: request.conversation_id });

let result = await runner.run(agent, request.text);
if (result.interruptions.length > 0) console.log("Waiting for a decision in Deedbook's Approvals page…");
while (result.interruptions.length > 0) {
  await sleep(1000);
  result = await runner.run(agent, result.state);
}
console.log(result.finalOutput);

await closeShop();
