import { hash } from "node:crypto";
import type { Json, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { isJsonObject, parseJson } from "@/sdk/src/json";
import { isAuditRecord, readAuditRecord } from "../audit-record";
import { exampleOf } from "../example";
import { isObservation, observationsIn, readObservation } from "../frameworks/langfuse";
import { readJaegerSpan } from "../otlp/jaeger";
import { readOtlpSpan } from "../otlp/otlp";
import type { Span } from "../otlp/span";
import { isTranscript, readTranscript } from "../transcripts/transcript";
import { jsonTextOf, objectIn, type Unread, Unreadable } from "../values";
import { LIST_KEYS } from "./lists";
import type { Piece } from "./splitter";

export interface Position {
  /** The record's place in the file, from 0. A record is an event, a conversation or a span. */
  index: number;
  line: number;
}

/** What a record turns into. `event` is for the server to judge, and `audit` has no action yet. */
export type Item = { event: unknown } | { audit: ReportedEvent } | { span: Span } | { problem: Unread };

export type Placed = Item & { position: Position };

const DEEPEST_WRAPPER = 8;

const UNKNOWN_FORMAT =
  "This is not an event (`event_type`), a transcript (`messages`), an audit record (`eventType`) or a span (`spanId`).";
const LOOSE_MESSAGE = 'A message must be part of a conversation: {"id": "…", "messages": […]}.';

// Not `span_id`, which an event has too.
const isSpan = (record: JsonObject): boolean =>
  ["spanId", "spanID", "start_time_unix_nano"].some((key) => key in record);

const isRecord = (value: JsonObject): boolean =>
  "event_type" in value || isAuditRecord(value) || isTranscript(value) || isSpan(value) || isObservation(value);

const isEmptyOtlpGroup = (keys: string[]): boolean =>
  keys.length > 0 && keys.every((key) => /^(?:resource|scope|schema_?url)$/i.test(key));

/** The records inside `{"events": […]}`, an export request, and the like. */
function unwrap(value: Json, depth = 0): Json[] {
  if (!isJsonObject(value) || depth > DEEPEST_WRAPPER) return [value];
  // A Langfuse trace has an `input` of its own, which would make it a transcript.
  const observations = "event_type" in value || "messages" in value ? undefined : observationsIn(value);
  if (observations || isRecord(value)) return observations ?? [value];
  // Tempo's newer API wraps a request in `trace`, and Jaeger's in `result`.
  const wrapper = { ...objectIn(value.trace ?? value.result), ...value };
  const list = LIST_KEYS.map((key) => wrapper[key]).find(Array.isArray);
  if (list) return list.flatMap((item) => unwrap(item, depth + 1));
  return isEmptyOtlpGroup(Object.keys(value)) ? [] : [value];
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function parse(bytes: Buffer): Json {
  try {
    return parseJson(utf8.decode(bytes));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new Unreadable("This is not UTF-8 text. Save the file as UTF-8.");
    // The parser's own message may quote the record, which may hold a secret.
    const place = /at position (\d+)/.exec(error.message)?.[1];
    throw new Unreadable(
      `This is not valid JSON${place ? ` (see character ${Number(place) + 1} of the record)` : ""}.`,
    );
  }
}

function problemOf(error: unknown, code: string, record?: Json): Item {
  if (!(error instanceof Unreadable)) throw error;
  return { problem: { code, message: error.message, example: isJsonObject(record) ? exampleOf(record) : undefined } };
}

/** Turns the values of one file into items. Each record shows its own format, so a file may mix them. */
export class RecordReader {
  #index = 0;
  #unnamedSoFar = "";

  read(piece: Piece): Placed[] {
    const { line } = piece;
    try {
      if ("problem" in piece) throw new Unreadable(piece.problem);
      return this.readValue(parse(piece.bytes), line);
    } catch (error) {
      return [{ ...problemOf(error, "unreadable"), position: { index: this.#index++, line } }];
    }
  }

  readValue(value: Json, line: number): Placed[] {
    return unwrap(value).flatMap((record) => {
      const position = { index: this.#index++, line };
      try {
        return this.#itemsOf(record).map((item) => ({ ...item, position }));
      } catch (error) {
        return [{ ...problemOf(error, "invalid_record", record), position }];
      }
    });
  }

  #itemsOf(record: Json): Item[] {
    if (!isJsonObject(record)) throw new Unreadable("A record must be a JSON object.");
    if ("event_type" in record) return [{ event: this.#named(record) }];
    if (isAuditRecord(record)) return [{ audit: readAuditRecord(record) }];
    if (isSpan(record)) return [{ span: "spanID" in record ? readJaegerSpan(record) : readOtlpSpan(record) }];
    if (isObservation(record)) return [{ span: readObservation(record) }];
    if (!isTranscript(record))
      throw new Unreadable("role" in record && "content" in record ? LOOSE_MESSAGE : UNKNOWN_FORMAT);
    const { events, problems } = readTranscript(record);
    return [...events.map((event) => ({ event })), ...problems.map((problem) => ({ problem }))];
  }

  /** An event with neither id nor time is named after itself and those like it before, so that a second import skips it. */
  #named(event: JsonObject): JsonObject {
    if (event.event_id || event.occurred_at) return event;
    this.#unnamedSoFar = hash("sha256", this.#unnamedSoFar + jsonTextOf(event), "base64url").slice(0, 22);
    return { ...event, event_id: `file:${this.#unnamedSoFar}` };
  }
}
