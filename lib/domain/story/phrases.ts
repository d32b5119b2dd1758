import type { Agent, Json, Money, State } from "@/sdk/src/contract";
import { formatMoney } from "../money";
import { capitalize, clipped, formatCount, spaced, toolName } from "../words";
import type { Mention } from "./record";

interface Call {
  kind?: string | null;
  tool?: string | null;
  operation?: string | null;
  amount?: Money | null;
}

/** Someone's own words, on one line and marked as theirs. */
export const quoted = (text: string, length = 280): string =>
  `“${clipped(
    text
      .slice(0, 4 * length)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  )}”`;

/** Ends a sentence, unless a quotation has already ended it. */
const sentence = (text: string): string => (/[.!?…]”?$/.test(text) ? text : `${text}.`);

/** `lead`, and then the words after a colon if there are any. */
export const saying = (lead: string, words: string | undefined, length?: number): string =>
  sentence(words?.trim() ? `${lead}: ${quoted(words, length)}` : lead);

export function errorText(error: Json | undefined): string | undefined {
  if (error === undefined || error === null) return undefined;
  if (typeof error === "string") return error;
  const message = typeof error === "object" && "message" in error && error.message;
  return typeof message === "string" ? message : JSON.stringify(error);
}

const NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

export const inWords = (count: number): string => NUMBERS[count] ?? formatCount(count);

export const times = (count: number): string => ["never", "once", "twice"][count] ?? `${inWords(count)} times`;

/** What kind of thing it is: "refund", or "call to mail.send" for a tool outside the catalogue. */
export const nounOf = (call: Call): string =>
  call.kind && call.kind !== "read" ? spaced(call.kind) : `call to ${toolName(call)}`;

/** "$48.00 refund". */
export const thingOf = (call: Call): string =>
  call.amount ? `${formatMoney(call.amount)} ${nounOf(call)}` : nounOf(call);

/** An action's one-line name. It outlives erasure, which takes the consequence and the target. */
export function titleOf(call: Call, consequence?: string | null, target?: string | null): string {
  if (consequence) return clipped(consequence, 200);
  const name = call.kind && call.kind !== "read" ? capitalize(thingOf(call)) : toolName(call);
  return target ? `${name} · ${clipped(target, 80)}` : name;
}

/** "billing-support (version 3.2.0)", or nothing when the agent did not say who it is. */
export const agentName = (agent: Agent | undefined): string | undefined =>
  agent?.id && agent.version ? `${agent.id} (version ${agent.version})` : agent?.id;

export const theAgent = (agent: Agent | undefined): string => `The agent ${agentName(agent) ?? ""}`.trimEnd();

const STANDINGS: Record<State, string> = {
  completed: "went through",
  reconciled: "went through",
  started: "is running",
  pending: "is pending",
  unknown: "has an unknown outcome",
  reversed: "was reversed",
  superseded: "was replaced",
  denied: "was denied",
  expired: "expired",
  awaiting_approval: "awaits approval",
  failed: "failed",
  approved: "has not run yet",
  proposed: "has not run yet",
};

export const standingOf = (state: State): string => STANDINGS[state];

/** "“Refund $5.00”, which was denied". */
export const mentioned = (mention: Mention | undefined): string =>
  mention ? `${quoted(mention.title)}, which ${STANDINGS[mention.state]}` : "an action that is not in the log";
