import type { Json, JsonObject } from "@/sdk/src/contract";
import { idIn, objectsIn, Unreadable } from "../values";
import { BAD_IDS, hexId, type Span } from "./span";

const numberIn = (value: Json | undefined): number => Number(idIn(value)) || 0;

/** A span as Jaeger's query API and its "Download JSON" button write it. */
export function readJaegerSpan(span: JsonObject): Span {
  const traceId = hexId(span.traceID, 16);
  const spanId = hexId(span.spanID, 8);
  if (!traceId || !spanId) throw new Unreadable(BAD_IDS);
  const attributes = new Map<string, Json>();
  const logged = objectsIn(span.logs).flatMap((log) => objectsIn(log.fields));
  for (const { key, value } of [...logged, ...objectsIn(span.tags)]) {
    if (typeof key === "string") attributes.set(key, value ?? null);
  }
  const status = attributes.get("otel.status_code");
  const threw = logged.some(({ key, value }) => key === "event" && value === "exception");
  const parent = objectsIn(span.references).find((reference) => reference.refType === "CHILD_OF");
  return {
    traceId,
    spanId,
    parentId: hexId(parent?.spanID, 8),
    name: idIn(span.operationName) ?? "",
    isServer: attributes.get("span.kind") === "server",
    startUs: numberIn(span.startTime),
    endUs: numberIn(span.startTime) + numberIn(span.duration),
    attributes,
    failed: status === "ERROR" || attributes.get("error") === true || (threw && status !== "OK"),
    statusMessage: idIn(attributes.get("otel.status_description")),
  };
}
