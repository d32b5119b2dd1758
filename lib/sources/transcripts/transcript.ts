import { hash } from "node:crypto";
import type { Agent, CommonFields, Json, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { openArguments } from "../calls/open";
import { outcomeOf } from "../calls/outcome";
import { textOf } from "../calls/parts";
import { idIn, jsonTextOf, objectIn, timeIn, Unreadable } from "../values";
import { anthropicSteps, hasToolBlocks } from "./anthropic";
import { CHAT_ROLES, chatSteps } from "./openai-chat";
import { responsesSteps } from "./openai-responses";
import type { Call, Reply, Step } from "./steps";

export interface Transcript {
  events: ReportedEvent[];
  /** Why parts of it were left out. */
  problems: string[];
}

type TimedStep = Step & { at?: string };

const LISTS = ["messages", "input", "items", "output"];

export const isTranscript = (record: JsonObject): boolean => LISTS.some((name) => Array.isArray(record[name]));

const digestOf = (text: string): string => hash("sha256", text).slice(0, 16);

function itemsOf(record: JsonObject): Json[] {
  return LISTS.flatMap((name) => {
    const list = record[name];
    if (name === "input" && typeof list === "string") return [{ role: "user", content: list }];
    return Array.isArray(list) ? list : [];
  });
}

/** Each item shows its own format, so a log that changed provider in mid-conversation is read too. */
function stepsOf(item: Json): Step[] | undefined {
  if (!isJsonObject(item)) return undefined;
  if (CHAT_ROLES.includes(idIn(item.role) ?? "")) return hasToolBlocks(item) ? anthropicSteps(item) : chatSteps(item);
  const type = idIn(item.type);
  return type === "reasoning" || (type && !item.role && !item.content) ? responsesSteps(item, type) : undefined;
}

/** Leaving out a message would move the positions, and so the ids, of all that follow it. */
function readSteps(record: JsonObject): TimedStep[] {
  return itemsOf(record).flatMap((item, index) => {
    const steps = stepsOf(item);
    if (!steps) throw new Unreadable(`Message ${index + 1} needs a role, one of: ${CHAT_ROLES.join(", ")}.`);
    const { timestamp, created_at } = objectIn(item);
    const at = timeIn(timestamp ?? created_at);
    return steps.map((step) => ({ ...step, at }));
  });
}

/** Ids get reused, so a reply answers the latest round of calls that has its id, and within it the first open call. */
function pairReplies(steps: TimedStep[], problems: string[]): Map<Call, Reply & { at?: string }> {
  const replies = new Map<Call, Reply>();
  const open = new Map<string | undefined, { round: number; calls: Call[] }>();
  let round = 0;
  for (const step of steps) {
    if (step.kind === "call") {
      const id = step.callId ?? step.tool;
      const waiting = open.get(id);
      if (waiting?.round === round) waiting.calls.push(step);
      else open.set(id, { round, calls: [step] });
      continue;
    }
    round += 1;
    if (step.kind !== "reply" || step.interim) continue;
    const call = open.get(step.callId ?? step.tool)?.calls.shift();
    if (call) replies.set(call, step);
    else problems.push("A tool result answers no call in this conversation.");
  }
  return replies;
}

function agentOf(record: JsonObject, steps: Step[]): Agent | undefined {
  const named = objectIn(record.agent);
  // Instructions added later would change the digest of a conversation that is imported again as it grows.
  const firstTurn = steps.findIndex((step) => step.kind !== "instructions");
  const opening = steps.slice(0, Math.max(firstTurn, 0)).map((step) => ("text" in step ? step.text : ""));
  const prompt = [textOf(record.system ?? record.instructions), ...opening].filter(Boolean).join("\n");
  const agent: Agent = {
    id: idIn(named.id ?? record.agent_id ?? record.agent),
    version: idIn(named.version ?? record.agent_version),
    model: idIn(named.model ?? record.model),
    prompt_version: prompt ? `sha256:${digestOf(prompt)}` : undefined,
  };
  return Object.values(agent).some(Boolean) ? agent : undefined;
}

/** A transcript with no id is named after its content, so that importing it again still adds nothing. */
function conversationIdOf(record: JsonObject): string {
  const given = idIn(record.id ?? record.conversation_id);
  if (given) return given;
  const content = jsonTextOf(record);
  if (content === "") throw new Unreadable("This transcript has no `id`, and is nested too deeply to be given one.");
  return `conv_${digestOf(content)}`;
}

/** One conversation, in the format of OpenAI chat, OpenAI Responses or Anthropic. */
export function readTranscript(record: JsonObject): Transcript {
  const problems: string[] = [];
  const steps = readSteps(record);
  const replies = pairReplies(steps, problems);
  const conversation = conversationIdOf(record);
  const common: CommonFields = {
    conversation_id: conversation,
    customer_id: idIn(record.customer_id),
    tenant_id: idIn(record.tenant_id),
    agent: agentOf(record, steps),
  };

  const events: ReportedEvent[] = [];
  let turn = 0;
  for (const step of steps) {
    if (step.kind !== "message" && step.kind !== "call") continue;
    if (step.kind === "message" && step.role === "customer") turn += 1;
    const position = events.length + 1;
    const id = `${conversation}:${position}`;
    const placed = { ...common, event_id: id, position, trace_id: `${conversation}:t${turn}`, occurred_at: step.at };
    if (step.kind === "message") {
      events.push({ ...placed, event_type: "message.recorded", role: step.role, text: step.text });
      continue;
    }
    const reply = replies.get(step);
    events.push({
      ...placed,
      event_type: "tool.attempt.finished",
      action_id: id,
      attempt_id: "1",
      tool: step.tool,
      input: openArguments(step.input),
      ...(reply
        ? { ...outcomeOf(reply.content, { failed: reply.isError }), occurred_at: reply.at ?? step.at }
        : // An id of its own, so that a later copy which holds the result can settle the same attempt.
          { event_id: `${id}:unanswered`, result: "timeout_unknown", error: "The transcript holds no result." }),
    });
  }
  return { events, problems };
}
