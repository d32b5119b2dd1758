import type { FindingKind, MessageRole, Money, Source, State } from "@/sdk/src/contract";
import { type Action, isRead } from "../action";
import type { Detail, Envelope, Key, LoggedEvent, Time } from "../envelope";
import type { FindingStatus } from "../finding-text";

/** An action with all that was logged of it. */
export interface Deed {
  id: string;

  action: Action;
  /** In the order in which they happened. */
  events: LoggedEvent[];
  /** Null when the tool has none, or once erased. */
  consequence: string | null;
}

/** An action as another one's story mentions it. It may belong to another trace. */
export interface Mention {
  id: string;
  title: string;
  state: State;
  /** The sum of its standing effects. */
  paid: Money | null;
  /** Of its first event. */
  seq: number;
  source: Source;
  at: Time | null;
}

export interface Flag {
  kind: FindingKind;
  status: FindingStatus;
  amount: Money | null;
  /** The earlier action, when it spans two. */
  related: { id: string; paid: Money | null; isDuplicate: boolean } | null;
}

/** Actions of one sort that did not fit into a dossier. */
export interface Unlisted {
  state: State;
  read: boolean;
  count: number;
}

/** What a trace's or a conversation's sentences are made from. */
export interface Dossier {
  /** In the order in which they happened. */
  deeds: Deed[];
  unlisted: Unlisted[];
  /** Messages, handoffs and annotations, in the order in which they happened. */
  notes: LoggedEvent[];
  /** Staff names by user id. */
  names: ReadonlyMap<string, string>;
  mentions: ReadonlyMap<Key, Mention>;
  /** By the key of the action that they correct. */
  corrections: ReadonlyMap<Key, Mention[]>;
  /** Findings, by the id of their action. */
  flags: ReadonlyMap<string, Flag[]>;
}

export const sumOf = (counted: readonly { count: number }[]): number =>
  counted.reduce((sum, { count }) => sum + count, 0);

/** How many actions the trace or conversation has, whether or not they fit. */
export const actionCountOf = ({ deeds, unlisted }: Dossier): number => deeds.length + sumOf(unlisted);

export const changesIn = (dossier: Dossier): Deed[] => dossier.deeds.filter((deed) => !isRead(deed.action));

/** The findings that the facts still bear out, whether or not a person has dealt with them. */
export const flagsOn = (dossier: Dossier, deed: Deed): Flag[] =>
  (dossier.flags.get(deed.id) ?? []).filter((flag) => flag.status !== "cleared");

/** A reported call of a tool outside the catalogue, with no effect. Nothing says whether it reads or changes. */
export const isUnclassified = ({ action }: Deed): boolean =>
  action.kind === undefined && !action.gated && action.effects.length === 0;

/** The events that may say what it is. Reports add to a gated action's history, but cannot redescribe it. */
export const ownEvents = ({ action, events }: Deed): LoggedEvent[] =>
  action.gated ? events.filter(({ envelope }) => envelope.source !== "reported") : events;

/** What the first event to say so says. */
export const firstSaid = <Field extends keyof Detail>(events: LoggedEvent[], field: Field): Detail[Field] =>
  events.find(({ detail }) => detail?.[field] !== undefined)?.detail?.[field];

export const isErased = ({ envelope, detail }: LoggedEvent): boolean =>
  detail === null && (envelope.detail_digest !== undefined || envelope.withheld !== undefined);

export const isMessageFrom = ({ envelope }: LoggedEvent, role: MessageRole): boolean =>
  envelope.event_type === "message.recorded" && envelope.role === role;

/** When it happened. The time at which a report arrived says nothing of that. */
export const knownTime = (envelope: Envelope): Time | null =>
  envelope.occurred_at ?? (envelope.source === "reported" ? null : envelope.recorded_at);
