import type { Source } from "@/sdk/src/contract";

/** A keyed digest that stands for an id: 16 base64url characters. Only a workspace's `Keys` make one. */
export type Key = string & { readonly brand: "Key" };

/** Always UTC with milliseconds, so that times compare as text. */
export type Time = string & { readonly brand: "Time" };

/** What an event of any type may say. Nothing in an event can name a customer. */
export interface EventBase {
  source: Source;
  occurred_at?: Time;
  position?: number;

  /** Tells a resend from a new event: the digest of its `event_id`, or of its content. */
  dedupe_key?: Key;
  content_key?: Key;

  conversation_key?: Key;
  trace_key?: Key;
  action_key?: Key;

  /** The staff member (a user id), or `command` for the operator at the command line. */
  by?: string;
  /** The id of the agent key that sent it. */
  key_id?: string;
}

/** A union with a member for each entry of `Fields`, told apart by `event_type`. */
export type UnionOf<Fields, Base> = {
  [Type in keyof Fields]: Base & { event_type: Type } & Fields[Type];
}[keyof Fields];
