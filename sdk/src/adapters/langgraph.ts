import type { BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { getCurrentTaskInput, interrupt } from "@langchain/langgraph";
import { type Context, currentContext } from "../context";
import { type Deedbook, deedbook } from "../deedbook";
import { actionOf, isNotice, runToolCall, type ToolGuard } from "./tool-call";
import { Turn, textOf } from "./turn";

export type { Notice, ToolGuard } from "./tool-call";

/** The value of the interrupt with which a guarded tool pauses its graph. */
export interface ApprovalInterrupt {
  action_id: string;
  consequence: string | null;
}

type GraphState = { messages?: BaseMessage[] } | BaseMessage[];

function followTurn(state: GraphState, config: RunnableConfig | undefined, client: Deedbook): Turn {
  const messages = Array.isArray(state) ? state : (state.messages ?? []);
  const { thread_id, deedbook: context } = (config?.configurable ?? {}) as {
    thread_id?: string | number;
    deedbook?: Context;
  };
  const conversation_id = currentContext().conversation_id ?? thread_id?.toString();
  const isCustomer = (message: BaseMessage) => message.getType() === "human";
  const turn = new Turn(
    client,
    { conversation_id, ...context },
    messages.filter(isCustomer).map(({ content }) => textOf(content)),
  );
  for (const message of messages.slice(messages.findLastIndex(isCustomer) + 1)) {
    if (message.getType() !== "ai") continue;
    // Graphs of several agents put the speaker's name on each message.
    if (message.name) turn.follow(message.name);
    turn.say("agent", textOf(message.content));
  }
  return turn;
}

/** Records the latest turn's messages and handoffs. Guarded tools record those before them; call this for the rest. */
export function recordTurn(state: GraphState, config: RunnableConfig, client: Deedbook = deedbook): void {
  followTurn(state, config, client);
}

/** A copy of a tool that interrupts its graph while a person must approve. Resume with any value: the gate decides. */
export function guardTool<Tool extends DynamicStructuredTool>(
  tool: Tool,
  guard: ToolGuard = {},
): DynamicStructuredTool {
  const { name, description, schema, responseFormat, returnDirect, metadata } = tool;
  return new DynamicStructuredTool({
    ...{ name, description, schema, responseFormat, returnDirect, metadata },
    async func(input, runManager, config) {
      const { context } = followTurn(getCurrentTaskInput<GraphState>(config), config, guard.deedbook ?? deedbook);
      const callId = (config as { toolCall?: { id?: string } } | undefined)?.toolCall?.id;
      const call = { name, input, callId, context, signal: config?.signal };
      const action = await actionOf(guard, call);
      // Each earlier resume makes one `interrupt` return instead of pausing.
      while (action?.state === "awaiting_approval") {
        interrupt<ApprovalInterrupt>({ action_id: action.action_id, consequence: action.consequence });
      }
      const result = await runToolCall(guard, call, (final, signal) =>
        tool.func(final, runManager, { ...config, signal }),
      );
      if (!isNotice(result)) return result;
      return responseFormat === "content_and_artifact" ? [JSON.stringify(result), undefined] : JSON.stringify(result);
    },
  });
}
