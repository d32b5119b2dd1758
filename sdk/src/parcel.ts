import type { FinishRequest, ReportedEvent } from "./contract";

/** The ids by which a call finds what must be in the log before it. */
export type Subject = Partial<Record<"conversation_id" | "trace_id" | "action_id", string | null | undefined>>;

/** The end of a gated attempt. */
export interface Report {
  path: string;
  report: FinishRequest;
}

/** Events are `provisional` if they were stripped before the catalogue's rules were known. */
export interface Batch {
  events: ReportedEvent[];
  provisional: boolean;
}

/** What waits to be sent. */
export type Parcel = Report | Batch;

/** The conversation or, failing that, the trace: as far as a rule looks back. */
export const threadOf = ({ conversation_id, trace_id, action_id }: Subject): string =>
  conversation_id ?? trace_id ?? action_id ?? "";

export const idsOf = ({ conversation_id, trace_id, action_id }: Subject): string[] =>
  [conversation_id, trace_id, action_id].filter((id) => typeof id === "string");

interface Room {
  events: number;
  bytes: number;
  threads?: number;
}

/** Cuts `events` into lists that each fit the room. It takes them one by one, as each list is asked for. */
export function* packed(events: Iterable<ReportedEvent>, room: Room): Generator<ReportedEvent[]> {
  let list: ReportedEvent[] = [];
  let bytes = 0;
  const threads = new Set<string>();
  for (const event of events) {
    const size = Buffer.byteLength(JSON.stringify(event));
    const isCrowded = threads.size === room.threads && !threads.has(threadOf(event));
    if (list.length === room.events || isCrowded || (list.length > 0 && bytes + size > room.bytes)) {
      yield list;
      list = [];
      bytes = 0;
      threads.clear();
    }
    list.push(event);
    bytes += size;
    threads.add(threadOf(event));
  }
  if (list.length > 0) yield list;
}
