import { type Context, inContext, namedTrace } from "../context";
import type { Agent } from "../contract";
import type { Deedbook } from "../deedbook";
import { derivedId } from "../ids";

/** The text of a message whose content is a string or a list of parts. Reasoning and images are left out. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (/^(?:input_|output_)?text$/.test(part?.type) ? [part.text] : [])).join("\n");
}

/**
 * One message of the customer's, and all that follows from it. Its ids come from the conversation alone, so a run that
 * is resumed in another process lands in the same trace, meets the same actions, and records nothing twice.
 */
export class Turn {
  context: Context;
  private followed = false;

  constructor(
    private readonly client: Deedbook,
    context: Context,
    customerSaid: readonly string[],
  ) {
    const { conversation_id, tenant_id } = inContext(context);
    const named = context.trace_id ?? namedTrace();
    if (!named && !conversation_id) throw new TypeError("Give a conversation_id, so that a paused run can be resumed.");
    const request = customerSaid.at(-1);
    const trace_id = named ?? derivedId("tr", tenant_id, conversation_id, customerSaid.length, request);
    this.context = inContext({ ...context, trace_id });
    if (request) this.say("customer", request);
  }

  say(role: "customer" | "agent", text: string): void {
    if (!text) return;
    const event_id = derivedId("ev", this.context.trace_id, role, text);
    this.client.record({ ...this.context, event_id, event_type: "message.recorded", role, text });
  }

  /** Goes on as `agent`. That is a handoff if `from` is another agent. */
  becomes(agent: Agent, from?: Agent): void {
    if (from && from.id !== agent.id) {
      const event_id = derivedId("ev", this.context.trace_id, from.id, agent.id);
      this.client.record({ ...this.context, event_id, event_type: "handoff.recorded", agent: from, to_agent: agent });
    }
    this.context = { ...this.context, agent };
  }

  /** For frameworks that name their agents: the version and model stay those of the context. */
  follow(name: string): void {
    const from = this.followed ? this.context.agent : undefined;
    this.followed = true;
    this.becomes({ ...this.context.agent, id: name }, from);
  }
}
