import { tool } from "@langchain/core/tools";
import { INTERRUPT, isInterrupted, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { deedbook } from "deedbook-sdk";
import { type ApprovalInterrupt, guardTool, recordTurn } from "deedbook-sdk/langgraph";
import { z } from "zod";
import { closeShop, request } from "../shop";
import { check, createRefund } from "./refunds";
import { scriptedModel } from "./scripted/langgraph";
import { refundTwice } from "./scripted/script";

const refund = tool(createRefund, {
  name: "refund",
  description: "Refund a payment, in cents",
  schema: z.object({ payment_id: z.string(), amount: z.int() }),
});

const graph = new StateGraph(MessagesAnnotation)
  .addNode("model", scriptedModel(refundTwice(request.refund), "support"))
  .addNode("tools", new ToolNode([guardTool(refund, { check })]))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition)
  .addEdge("tools", "model")
  .compile({ checkpointer: new MemorySaver() });

const config = { configurable: { thread_id: request.conversation_id } };
let state = await graph.invoke({ messages: [{ role: "user", content: request.text }] }, config);
while (isInterrupted<ApprovalInterrupt>(state)) {
  console.log("Waiting for a decision in Deedbook's Approvals page…");
  for (const { value } of state[INTERRUPT]) if (value) await deedbook.action(value.action_id, { waitMs: 60_000 });
  state = await graph.invoke(null, config);
}
recordTurn(state, config);
console.log(state.messages.at(-1)?.text);

await closeShop();
