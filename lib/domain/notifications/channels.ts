import { CHAT_FIELDS, DEFAULT_FIELDS, type OutboundField } from "./destination";
import { toMessage } from "./message";
import type { Notice } from "./notice";
import { slackBody } from "./slack-blocks";

/** How a channel's notices travel. */
export type Transport =
  | { by: "mail" }
  | { by: "slack_app" }
  | {
      by: "http";
      /** What the form calls the address. */
      urlLabel: string;
      /** What is posted, as JSON. `id` is the delivery's. */
      body(notice: Notice, id: string): unknown;
      /** With a secret that Deedbook makes, as Standard Webhooks says. */
      signed: boolean;
      /** Answers after which trying again would not help. */
      finalStatuses: readonly number[];
    };

export interface ChannelTraits {
  name: string;
  /** A program can take the whole log and its payloads, and gets each finding apart. People get words. */
  reader: "people" | "program";
  transport: Transport;
  /** The least time between two messages, where the receiver has a limit. */
  pauseMs?: number;
  /** What a new destination may be sent, where that is more than usual. */
  fields?: readonly OutboundField[];
}

const TABLE = {
  email: { name: "E-mail", reader: "people", transport: { by: "mail" } },
  slack_app: {
    name: "Slack app",
    reader: "people",
    transport: { by: "slack_app" },
    pauseMs: 1000,
    fields: [...CHAT_FIELDS, "ids"],
  },
  slack: {
    name: "Slack webhook",
    reader: "people",
    transport: {
      by: "http",
      urlLabel: "Incoming webhook URL",
      body: (notice, id) => slackBody(toMessage(notice, id)),
      signed: false,
      finalStatuses: [400, 403, 404],
    },
    pauseMs: 1000,
  },
  webhook: {
    name: "Webhook",
    reader: "program",
    transport: { by: "http", urlLabel: "URL", body: (notice) => notice, signed: true, finalStatuses: [] },
  },
} satisfies Record<string, ChannelTraits>;

export type Channel = keyof typeof TABLE;

/** All that differs between channels. The form, the planner and the sender read it, so a new one is one entry. */
export const CHANNELS: Readonly<Record<Channel, ChannelTraits>> = TABLE;

export const CHANNEL_IDS = Object.keys(TABLE) as Channel[];

export const isMail = (channel: Channel): boolean => CHANNELS[channel].transport.by === "mail";

export const isSlackApp = (channel: Channel): boolean => CHANNELS[channel].transport.by === "slack_app";

export const defaultFields = (channel: Channel): readonly OutboundField[] => CHANNELS[channel].fields ?? DEFAULT_FIELDS;

export const isForPrograms = (channel: Channel): boolean => CHANNELS[channel].reader === "program";
