import protobuf from "protobufjs";
import type { JsonObject } from "@/sdk/src/contract";
import { Unreadable } from "../values";

// The parts of opentelemetry-proto that are read. Other fields are skipped without being decoded.
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { repeated ScopeSpans scope_spans = 2; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8;
    repeated Attribute attributes = 9; repeated Event events = 11; SpanStatus status = 15;
  }
  message Event { string name = 2; repeated Attribute attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message Attribute { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      Values array_value = 5; Attributes kvlist_value = 6;
    }
  }
  message Values { repeated AnyValue values = 1; }
  message Attributes { repeated Attribute values = 1; }

  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message Status { int32 code = 1; string message = 2; }
`);

const request = root.lookupType("Request");

/** Gives an export request in the shape of its JSON form. */
export function decodeRequest(body: Buffer): JsonObject {
  try {
    return request.decode(body) as unknown as JsonObject;
  } catch {
    throw new Unreadable("This is not an OTLP trace request in protobuf.");
  }
}

export const encodeReply = (type: "Response" | "Status", reply: object): Uint8Array =>
  root.lookupType(type).encode(reply).finish();
