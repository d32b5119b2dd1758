import type { JsonObject } from "@/sdk/src/contract";
import type { Detail, Envelope } from "../envelope";
import type { Channel } from "./channels";

/** `log` streams every event, and only to a webhook. */
export const TOPICS = ["approvals", "decisions", "findings", "erasures", "log"] as const;
export type Topic = (typeof TOPICS)[number];

export const OUTBOUND_FIELDS = [
  "envelope",
  "ids",
  "consequence",
  "target",
  "reason",
  "text",
  "input",
  "output",
] as const;
export type OutboundField = (typeof OUTBOUND_FIELDS)[number];

export const DEFAULT_FIELDS: readonly OutboundField[] = ["envelope", "ids", "consequence"];

/** Without all of these, a request cannot be shown well enough to be decided in chat. */
export const CHAT_FIELDS: readonly OutboundField[] = ["envelope", "consequence", "reason", "input"];

const IDS = [
  "event_id",
  "conversation_id",
  "trace_id",
  "action_id",
  "attempt_id",
  "run_id",
  "job_id",
  "tenant_id",
  "customer_id",
  "successor_id",
] as const satisfies (keyof Detail)[];

/** What may leave of an event. Every text is the masked one: evidence goes to no destination. */
export type Disclosed = Pick<Detail, Exclude<OutboundField, "envelope" | "ids">> & {
  envelope?: Envelope;
  ids?: JsonObject;
};

/** The one place where a destination's list of allowed fields is applied. */
export function disclose(
  fields: readonly OutboundField[],
  envelope: Envelope | undefined,
  detail: Detail | null,
): Disclosed {
  const ids = Object.fromEntries(IDS.flatMap((name) => (detail?.[name] ? [[name, detail[name]]] : [])));
  const all = { ...detail, envelope, ids };
  return Object.fromEntries(fields.flatMap((field) => (all[field] === undefined ? [] : [[field, all[field]]])));
}

/** Forbidding `us` also forbids `us-east-1`. */
export const isForbidden = (region: string, forbidden: readonly string[]): boolean =>
  forbidden.some((one) => region === one || region.startsWith(`${one}-`));

interface Audience {
  channel: Channel;
  approverGroup: string | null;
}

/**
 * A destination with a group hears that group's requests. One with none hears those that no other destination on its
 * channel claims, and every escalation.
 */
export function hearsRequest(
  destination: Audience,
  all: readonly Audience[],
  groups: readonly string[],
  escalated: boolean,
): boolean {
  if (destination.approverGroup !== null) return groups.includes(destination.approverGroup);
  const isClaimed = (group: string): boolean =>
    all.some((other) => other.channel === destination.channel && other.approverGroup === group);
  return escalated || groups.length === 0 || !groups.every(isClaimed);
}

/** A destination with a group hears only how that group's requests end. One with none hears of all. */
export const hearsDecision = ({ approverGroup }: Audience, groups: readonly string[]): boolean =>
  approverGroup === null || groups.includes(approverGroup);
