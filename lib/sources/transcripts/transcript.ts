import { hash } from "node:crypto";
import type { Agent, CommonFields, Json, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { openArguments } from "../calls/open";
import { type Outcome, outcomeOf } from "../calls/outcome";
import { textOf } from "../calls/parts";
import { exampleOf } from "../example";
import { idIn, jsonTextOf, objectIn, objectsIn, timeIn, type Unread, Unreadable } from "../values";
import { ROLES, stepsOfItem } from "./message";
import type { Call, Reply, Step } from "./steps";

export interface Transcript {
  events: ReportedEvent[];
  /** Why parts of it were left out. */
  problems: Unread[];
}

type TimedStep = Step & { at?: string };

const LISTS = ["messages", "contents", "history", "input", "items", "output"];
/** Python's `isoformat()` gives no zone. */
const WITHOUT_ZONE = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)$/;

export const isTranscript = (record: JsonObject): boolean => LISTS.some((name) => Array.isArray(record[name]));

const digestOf = (text: string): string => hash("sha256", text).slice(0, 16);

/** A logged request may come with its response: OpenAI's, Gemini's or Bedrock's. */
const answerIn = ({ choices, candidates, output }: JsonObject): Json | undefined =>
  objectsIn(choices)[0]?.message ?? objectsIn(candidates)[0]?.content ?? objectIn(output).message;

function itemsOf(record: JsonObject): Json[] {
  const listed = LISTS.flatMap((name) => {
    const list = record[name];
    if (name === "input" && typeof list === "string") return [{ role: "user", content: list }];
    return Array.isArray(list) ? list : [];
  });
  const answer = answerIn(record);
  return isJsonObject(answer) ? [...listed, answer] : listed;
}

/** Leaving out a message would move the positions, and so the ids, of all that follow it. */
function readSteps(record: JsonObject): TimedStep[] {
  return itemsOf(record).flatMap((item, index) => {
    const steps = stepsOfItem(item);
    if (!steps) throw new Unreadable(`Message ${index + 1} needs a role, one of: ${ROLES.join(", ")}.`);
    const { timestamp, created_at } = objectIn(item);
    const at = timeIn(timestamp ?? created_at)?.replace(WITHOUT_ZONE, "$1T$2Z");
    return steps.map((step) => ({ ...step, at }));
  });
}

const UNKNOWN_PART = "A part of this conversation is of a kind that is not known, and was left out.";
const LONE_RESULT = "A tool result answers no call in this conversation.";

/** Ids get reused, so a reply answers the latest round of calls that has its id, and within it the first open call. */
function pairReplies(steps: TimedStep[], problems: Unread[]): Map<Call, Reply & { at?: string }> {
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
    if (step.kind !== "reply") continue;
    const call = open.get(step.callId ?? step.tool)?.calls.shift();
    if (call) replies.set(call, step);
    else problems.push({ code: "invalid_record", message: LONE_RESULT });
  }
  return replies;
}

/** The ids of the calls that still wait for an approval when the transcript ends. */
function heldAtEnd(steps: Step[]): Set<string | undefined> {
  const sinceLastDecision = steps.slice(steps.findLastIndex(({ kind }) => kind === "released") + 1);
  return new Set(sinceLastDecision.flatMap((step) => (step.kind === "held" ? [step.callId] : [])));
}

const outcomeOfReply = ({ content, isError, isDenied }: Reply): Outcome =>
  isDenied
    ? { result: "rejected", error: idIn(content) ?? "It was not approved." }
    : outcomeOf(content, { failed: isError });

/** Gemini and Bedrock write it in parts that have no type. */
function systemPromptOf(record: JsonObject): string {
  const prompt = record.system ?? record.instructions ?? record.systemInstruction ?? record.system_instruction;
  const untyped = objectsIn(objectIn(prompt).parts ?? prompt).map(({ text }) => text ?? "");
  return textOf(prompt) || textOf(untyped);
}

function agentOf(record: JsonObject, steps: Step[]): Agent | undefined {
  const named = objectIn(record.agent);
  // Instructions added later would change the digest of a conversation that is imported again as it grows.
  const firstTurn = steps.findIndex((step) => step.kind !== "instructions");
  const opening = steps.slice(0, Math.max(firstTurn, 0)).map((step) => ("text" in step ? step.text : ""));
  const prompt = [systemPromptOf(record), ...opening].filter(Boolean).join("\n");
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

/** One conversation, in any of the formats that `frameworks` knows. */
export function readTranscript(record: JsonObject): Transcript {
  const steps = readSteps(record);
  const problems: Unread[] = steps.flatMap((step) =>
    step.kind === "unknown" ? { code: "not_understood", message: UNKNOWN_PART, example: exampleOf(step.value) } : [],
  );
  const held = heldAtEnd(steps);
  const replies = pairReplies(steps, problems);
  const conversation = conversationIdOf(record);
  const common: CommonFields = {
    conversation_id: conversation,
    customer_id: idIn(record.customer_id),
    tenant_id: idIn(record.tenant_id),
    agent: agentOf(record, steps),
  };

  const events: ReportedEvent[] = [];
  let [turn, position] = [0, 0];
  for (const step of steps) {
    if (step.kind !== "message" && step.kind !== "call") continue;
    if (step.kind === "message" && step.role === "customer") turn += 1;
    position += 1;
    const id = `${conversation}:${position}`;
    const placed = { ...common, event_id: id, position, trace_id: `${conversation}:t${turn}`, occurred_at: step.at };
    if (step.kind === "message") {
      events.push({ ...placed, event_type: "message.recorded", role: step.role, text: step.text });
      continue;
    }
    const reply = replies.get(step);
    if (!reply && held.has(step.callId)) continue;
    events.push({
      ...placed,
      event_type: "tool.attempt.finished",
      action_id: id,
      attempt_id: "1",
      tool: step.tool,
      input: openArguments(step.input),
      ...(reply
        ? { ...outcomeOfReply(reply), occurred_at: reply.at ?? step.at }
        : // An id of its own, so that a later copy which holds the result can settle the same attempt.
          { event_id: `${id}:unanswered`, result: "timeout_unknown", error: "The transcript holds no result." }),
    });
  }
  return { events, problems };
}
