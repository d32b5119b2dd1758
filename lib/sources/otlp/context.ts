import { FRAMEWORKS } from "../frameworks/index";
import { firstFrom, idIn } from "../values";
import { isWithheld, type Span } from "./span";

/** These conventions leave the names to the app, under a prefix. */
const APP_PREFIXES = [
  "traceloop.association.properties.",
  "ai.settings.context.",
  "ai.settings.runtimeContext.",
  "ai.telemetry.metadata.",
];
const chosenByApp = (...names: string[]): string[] =>
  APP_PREFIXES.flatMap((prefix) => names.map((name) => prefix + name));

/** Each attribute that tells of a span's setting, with what it tells. Earlier ones win. */
const CONTEXT = new Map(
  Object.entries({
    conversation: [
      "gen_ai.conversation.id",
      "session.id",
      "langfuse.session.id",
      "gcp.vertex.agent.session_id",
      ...chosenByApp("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "chat_id", "chatId"),
    ],
    customer: [...chosenByApp("customer_id", "customerId", "user_id", "userId"), "user.id", "langfuse.user.id"],
    agent: ["gen_ai.agent.name", "agent.name", "agent_name", "ai.telemetry.functionId", "gen_ai.agent.id"],
    version: ["gen_ai.agent.version"],
    model: ["gen_ai.request.model", "llm.model_name", "ai.model.id", "model_name", "langfuse.observation.model.name"],
  }).flatMap(([fact, names]) => names.map((name, rank) => [name, { fact: fact as keyof Context, rank }] as const)),
);

const AGENT_SPANS = FRAMEWORKS.flatMap(({ spans }) => spans?.agentOf ?? []);

export interface Context {
  conversation?: string;
  customer?: string;
  agent?: string;
  version?: string;
  model?: string;
}

export function contextOf(span: Span): Context {
  const { attributes } = span;
  const context: Context = {};
  const ranks: Partial<Record<keyof Context, number>> = {};
  for (const [name, value] of attributes) {
    const known = CONTEXT.get(name);
    if (!known || known.rank > (ranks[known.fact] ?? known.rank) || isWithheld(value)) continue;
    context[known.fact] = idIn(value);
    ranks[known.fact] = known.rank;
  }
  context.agent ??= firstFrom(AGENT_SPANS, span);
  return context;
}
