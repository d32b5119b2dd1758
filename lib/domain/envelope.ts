import type { Json, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import type { ActionEvent, ThreadEvent } from "./events/agent";
import type { Key, Time } from "./events/common";
import { FAMILY_OF } from "./events/families";
import type { StaffEvent } from "./events/staff";
import type { FactRead } from "./rules";

export { type Cause, REVIEW_MODES, type ReviewMode } from "./events/agent";
export type { Key, Time };

export type LogEventType = keyof typeof FAMILY_OF;
export type ActionEventType = ActionEvent["event_type"];
export type StaffEventType = StaffEvent["event_type"];

type EventByType = { [Event in ActionEvent | ThreadEvent | StaffEvent as Event["event_type"]]: Event };

/** An event before it has a place in the log: of any type, or of those named. */
export type LogEvent<Type extends LogEventType = LogEventType> = EventByType[Type];

export type Author = Pick<LogEvent, "source" | "by" | "key_id">;

/** What a writer must say of an event, when its type and its author are given apart. */
export type FieldsOf<Type extends LogEventType> = Type extends unknown
  ? Omit<LogEvent<Type>, "event_type" | "source"> & Partial<Author>
  : never;

/** What the log adds to an event. */
export interface Stamp {
  /** Counts from 0, as the tree's leaves do. */
  seq: number;
  recorded_at: Time;
  /** SHA-256 of the stored detail, salt included. */
  detail_digest?: string;
  /** SHA-256 of the evidence's plain text, salt included. */
  evidence_digest?: string;
  /** It came for something already erased, so its detail and evidence were never stored. */
  withheld?: "erased";
}

/** A leaf of the log: its RFC 8785 form is what is stored and hashed. */
export type Envelope<Type extends LogEventType = LogEventType> = LogEvent<Type> & Stamp;

export type ActionEnvelope = Envelope<ActionEventType>;

type FieldName<Event> = Event extends unknown ? keyof Event : never;
type ValueOf<Event, Name> = Event extends unknown ? (Name extends keyof Event ? Event[Name] : never) : never;

/** Every field that some type has, for code that shows, stores or copies events and does not ask what they mean. */
export type AnyFields = { [Name in FieldName<Envelope>]?: ValueOf<Envelope, Name> };

export const fieldsOf = (event: LogEvent): AnyFields => event;

/** The readable, redacted and erasable side of an event. */
export interface Detail
  extends Pick<
    ReportedEvent,
    | "event_id"
    | "conversation_id"
    | "trace_id"
    | "span_id"
    | "action_id"
    | "attempt_id"
    | "run_id"
    | "job_id"
    | "tenant_id"
    | "customer_id"
    | "actor"
    | "on_behalf_of"
    | "target"
    | "input_summary"
    | "input_hash"
    | "external_request_id"
    | "evidence_ref"
    | "context_refs"
    | "metadata"
    | "text"
    | "input"
    | "output"
    | "request"
    | "interpretation"
    | "compensates"
    | "supersedes"
    | "reason"
    | "approval_id"
    | "approval_event_id"
    | "consequence"
    | "idempotency_key"
    | "retry_reason"
    | "destination"
    | "credential_id"
    | "error"
    | "fix"
  > {
  salt?: string;
  /** The catalogue's other values to find the action by. */
  lookup?: string[];
  /** Search digests of what was masked, such as e-mail addresses. */
  masked_keys?: Key[];
  edits?: JsonObject;
  successor_id?: string;
  /** On a decision, what the record said: the fields of facts that the rules read. */
  record?: FactRead[];
  /** The free text of a staff event. */
  data?: Record<string, Json>;
}

/** An event on its way into the log. `evidence` is plain here, and is encrypted before it is stored. */
export interface Draft<Type extends LogEventType = LogEventType> {
  event: LogEvent<Type>;
  detail?: Detail;
  evidence?: JsonObject;
}

/** An event as screens get it. `detail` is null after erasure or retention. */
export interface LoggedEvent<Type extends LogEventType = LogEventType> {
  envelope: Envelope<Type>;
  detail: Detail | null;
  /** The size of a detail that was too large to load with the rest. `detail` is then empty. */
  leftOutBytes?: number;
}

export const isActionEvent = <Event extends LogEvent>(event: Event): event is Event & ActionEvent =>
  FAMILY_OF[event.event_type] === "action";

export const isStaffEvent = <Event extends LogEvent>(event: Event): event is Event & StaffEvent =>
  FAMILY_OF[event.event_type] === "staff";

/** For `filter` and `find`: the logged events of these types. */
export const ofType =
  <Type extends LogEventType>(...types: Type[]) =>
  (event: LoggedEvent): event is LoggedEvent & LoggedEvent<Type> =>
    (types as LogEventType[]).includes(event.envelope.event_type);

/** A proposal that the gate ruled on, as opposed to one that was only reported. */
export const isGateProposal = ({ event_type, source }: Pick<LogEvent, "event_type" | "source">): boolean =>
  event_type === "action.proposed" && source !== "reported";

export const proposalIn = (events: readonly LoggedEvent[]): LoggedEvent<"action.proposed"> | undefined =>
  events.filter(ofType("action.proposed")).find(({ envelope }) => isGateProposal(envelope));

export const timeOf = (envelope: Pick<Envelope, "occurred_at" | "recorded_at">): Time =>
  envelope.occurred_at ?? envelope.recorded_at;

export const timeAt = (moment: Date | number | string): Time => new Date(moment).toISOString() as Time;

export const addMs = (time: Time, ms: number): Time => timeAt(Date.parse(time) + ms);

export const msBetween = (from: Time, to: Time): number => Date.parse(to) - Date.parse(from);

/** A deadline that is not set never passes. */
export const hasPassed = (deadline: Time | undefined, now: Time): boolean => deadline !== undefined && deadline <= now;

export const isAhead = (time: Time | undefined, now: Time): boolean => time !== undefined && time > now;

/** The id to show and accept when the real one was erased, or could not be stored as it is. */
export const aliasOf = (key: Key): string => `~${key}`;

export const keyInAlias = (id: string): Key | undefined => (/^~[\w-]{16}$/.test(id) ? (id.slice(1) as Key) : undefined);
