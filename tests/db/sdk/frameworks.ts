// Each framework, run as its users would. `run` builds everything anew from what was saved, as a restarted process does.
import { tool as langchainTool } from "@langchain/core/tools";
import { Command, isInterrupted, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { Agent, MemorySession, Runner, RunState, setTracingDisabled } from "@openai/agents";
import {
  tool as aiTool,
  generateText,
  simulateStreamingMiddleware,
  stepCountIs,
  streamText,
  wrapLanguageModel,
} from "ai";
import * as scriptedLanggraph from "@/examples/frameworks/scripted/langgraph";
import * as scriptedOpenai from "@/examples/frameworks/scripted/openai-agents";
import { Script } from "@/examples/frameworks/scripted/script";
import * as scriptedVercel from "@/examples/frameworks/scripted/vercel-ai";
import { guardTool, recordTurn } from "@/sdk/src/adapters/langgraph";
import { guardedTool, guardRunner } from "@/sdk/src/adapters/openai-agents";
import { decisions, guardTurn, newMessages } from "@/sdk/src/adapters/vercel-ai";

setTracingDisabled(true);
process.env.LANGSMITH_TRACING = "false";
process.env.LANGCHAIN_TRACING_V2 = "false";

export const ASKED = "Please refund my order.";
const conversation_id = "conv_1";

async function vercel({ deedbook, tools, script, saved, forge, handoff, stream }) {
  const messages = saved ? JSON.parse(saved) : [{ role: "user", content: ASKED }];
  const turn = {
    deedbook,
    messages,
    context: { conversation_id, agent: { id: "billing" } },
    from: handoff ? { id: "triage" } : undefined,
    tools: Object.fromEntries(
      tools.map(({ name, schema, run }) => [name, aiTool({ inputSchema: schema, execute: run })]),
    ),
    guards: Object.fromEntries(tools.map(({ name, guard }) => [name, guard])),
  };
  if (saved) {
    const requests = messages.at(-1).content.filter(({ type }) => type === "tool-approval-request");
    const content = requests.map(({ approvalId }) => ({ type: "tool-approval-response", approvalId, approved: true }));
    const answer = forge ? { role: "tool", content } : await decisions(turn);
    if (!answer) return { paused: true, saved };
    messages.push(answer);
  }
  const model = wrapLanguageModel({
    model: scriptedVercel.scriptedModel(script),
    middleware: simulateStreamingMiddleware(),
  });
  const result = await (stream ? streamText : generateText)({ model, stopWhen: stepCountIs(9), ...guardTurn(turn) });
  const paused = (await result.content).some(({ type }) => type === "tool-approval-request");
  return { paused, saved: JSON.stringify([...messages, ...(await newMessages(result))]) };
}

async function langgraph({ deedbook, tools, script, saved, forge, handoff }) {
  const guarded = tools.map(({ name, schema, run, guard }) =>
    guardTool(langchainTool(run, { name, schema }), { deedbook, ...guard }),
  );
  const checkpointer = saved ?? new MemorySaver();
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("triage", handoff ? scriptedLanggraph.scriptedModel(new Script([""]), "triage") : () => ({}))
    .addNode("billing", scriptedLanggraph.scriptedModel(script, "billing"))
    .addNode("tools", new ToolNode(guarded))
    .addEdge(START, "triage")
    .addEdge("triage", "billing")
    .addConditionalEdges("billing", toolsCondition)
    .addEdge("tools", "billing")
    .compile({ checkpointer });
  const config = { configurable: { thread_id: conversation_id } };
  const resume = forge ? new Command({ resume: { approved: true } }) : null;
  const state = await graph.invoke(saved ? resume : { messages: [{ role: "user", content: ASKED }] }, config);
  recordTurn(state, config, deedbook);
  return { paused: isInterrupted(state), saved: checkpointer };
}

async function openai({ deedbook, tools, script, saved, forge, handoff, stream }) {
  const guarded = tools.map(({ name, schema, run, guard }) =>
    guardedTool({ name, description: name, parameters: schema, execute: run }, guard),
  );
  const billing = new Agent({ name: "billing", model: scriptedOpenai.scriptedModel(script), tools: guarded });
  const transfer = scriptedOpenai.scriptedModel(new Script([[{ name: "transfer_to_billing", input: {} }]]));
  const agent = handoff ? new Agent({ name: "triage", model: transfer, handoffs: [billing] }) : billing;
  // The handoff is a tool call too, and its result comes first.
  if (handoff) script.steps.unshift([{ name: "transfer_to_billing", input: {} }]);

  const state = saved && (await RunState.fromString(agent, saved));
  if (forge) for (const interruption of state.getInterruptions()) state.approve(interruption);
  const session = new MemorySession({ initialItems: [{ role: "user", content: "An earlier question" }] });
  const runner = guardRunner(new Runner({ tracingDisabled: true }), { conversation_id }, deedbook);
  const result = await runner.run(agent, state || ASKED, { stream, session: saved ? undefined : session });
  await result.completed;
  return { paused: result.interruptions.length > 0, saved: result.state.toString() };
}

export const FRAMEWORKS = {
  "Vercel AI SDK": vercel,
  "LangGraph.js": langgraph,
  "OpenAI Agents SDK": openai,
  "Vercel AI SDK, streamed": (run) => vercel({ ...run, stream: true }),
  "OpenAI Agents SDK, streamed": (run) => openai({ ...run, stream: true }),
};
