import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { Script } from "./script";

/** A graph's model node. */
export function scriptedModel(
  script: Script,
  name: string,
): (state: { messages: BaseMessage[] }) => { messages: AIMessage[] } {
  return ({ messages }) => {
    const { text, calls } = script.next(
      messages.filter((message) => message.getType() === "tool").map((message) => message.text),
    );
    const tool_calls = calls.map(({ id, name, input }) => ({ id, name, args: input }));
    return { messages: [new AIMessage({ name, content: text, tool_calls })] };
  };
}
