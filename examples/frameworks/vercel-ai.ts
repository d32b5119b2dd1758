import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { decisions, guardTurn, newMessages } from "deedbook-sdk/vercel-ai";
import { z } from "zod";
import { closeShop, request } from "../shop";
import { check, createRefund } from "./refunds";
import { refundTwice } from "./scripted/script";
import { scriptedModel } from "./scripted/vercel-ai";

const refund = tool({
  description: "Refund a payment, in cents",
  inputSchema: z.object({ payment_id: z.string(), amount: z.int() }),
  execute: createRefund,
});

const model = scriptedModel(refundTwice(request.refund));
const messages: ModelMessage[] = [{ role: "user", content: request.text }];
const context = { conversation_id: request.conversation_id, agent: { id: "support" } };
const turn = { context, messages, tools: { refund }, guards: { refund: { check } } };

for (;;) {
  const result = await generateText({ model, stopWhen: stepCountIs(5), ...guardTurn(turn) });
  messages.push(...(await newMessages(result)));
  console.log(result.text || "Waiting for a decision in Deedbook's Approvals page…");
  const decided = await decisions(turn, { waitMs: 10 * 60_000 });
  if (!decided) break;
  messages.push(decided);
}

await closeShop();
