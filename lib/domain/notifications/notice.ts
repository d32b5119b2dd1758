import type { FindingKind, Money, Next, State } from "@/sdk/src/contract";
import type { Key, Time } from "../envelope";
import type { Pause } from "../pauses";
import type { Disclosed } from "./destination";

/** Every type of notice, with its name for people. */
export const NOTICE_NAMES = {
  "approval.requested": "Approval needed",
  "approval.escalated": "Still waiting for approval",
  "action.approved": "Approved",
  "action.denied": "Denied",
  "action.expired": "Approval expired",
  "action.superseded": "Replaced by a changed request",
  "pause.started": "Paused",
  "pause.resumed": "Resumed",
  "finding.opened": "New finding",
  "data.erased": "Deletion notice",
  "log.appended": "Log stream",
  "destination.tested": "Test message",
} as const;
export type NoticeType = keyof typeof NOTICE_NAMES;

/** The Slack app also amends the messages that it has posted. */
export const DELIVERY_NAMES = {
  ...NOTICE_NAMES,
  "message.updated": "Update of a message",
  "message.deleted": "Deletion of a message",
} as const;
export type DeliveryType = keyof typeof DELIVERY_NAMES;

export interface ActionData extends Disclosed {
  /** Opens the action after sign-in. It never decides anything. */
  url: string;
  /** Works in the API in place of the action's id, and outlives erasure. */
  alias: string;
  /** On a request: the groups that it waits for, in which nobody can approve it. */
  unstaffed?: string[];
  /** These come with the `envelope` field, and are as of the moment of sending. */
  action?: { tool?: string; operation?: string; amount?: Money; state: State; next: Next; expires_at?: Time };
}

export interface PauseData extends Disclosed {
  id: string;
  url: string;
  /** What it holds, in words. */
  holds: string;
  then: Pause["then"];
  /** The id of the limit that tripped it. */
  limit?: string;
}

export interface FindingData extends ActionData {
  id: Key;
  kind: FindingKind;
  amount?: Money;
}

/** One message for people tells of this many findings, and counts the rest. */
export const MOST_FINDINGS = 10;

export interface ErasureData {
  erasure_id: string;
  /** The earlier messages to this destination that must be deleted. */
  messages: { id: string; sent_at: Time }[];
  /** Ranges of `seq`, both ends included, whose readable fields must be deleted from a copy of the stream. */
  events: [number, number][];
}

type Typed<Type extends NoticeType, Data> = { type: Type; timestamp: Time; workspace: string; data: Data };

/** As it is, a webhook's body. Slack and e-mail get it in words. */
export type Notice =
  | Typed<Extract<NoticeType, `approval.${string}` | `action.${string}`>, ActionData>
  | Typed<"pause.started" | "pause.resumed", PauseData>
  | Typed<"finding.opened", { url: string; findings: FindingData[]; more?: number }>
  | Typed<"data.erased", ErasureData>
  | Typed<"log.appended", { events: (Disclosed & { seq: number })[] }>
  | Typed<"destination.tested", { url: string }>;
