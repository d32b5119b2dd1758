import { hash } from "node:crypto";
import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject, parseJson } from "@/sdk/src/json";
import { hexId, type Span } from "../otlp/span";
import { idIn, objectIn, Unreadable } from "../values";
import type { Framework } from "./framework";

const OF = "langfuse.observation.";
const [TYPE, LEVEL] = [`${OF}type`, `${OF}level`];

export const langfuse: Framework = {
  spans: {
    layerOf: ({ attributes }) => (attributes.get(TYPE) === "tool" ? "langfuse" : undefined),
    kindAttribute: TYPE,
    attributes: { input: [`${OF}input`], output: [`${OF}output`], cause: [`${OF}status_message`] },
    agentOf: ({ attributes, name }) => (attributes.get(TYPE) === "agent" ? idIn(name) : undefined),
    amend: (_, { attributes }) => (attributes.get(LEVEL) === "ERROR" ? { failed: true } : undefined),
  },
};

// Its exports hold the same spans, as "observations".

export const isObservation = (record: JsonObject): boolean =>
  "startTime" in record && "traceId" in record && "type" in record;

/** Those of a trace from the API, or of the file that its page downloads, each with the trace's session and user. */
export function observationsIn(record: JsonObject): Json[] | undefined {
  const trace = { ...objectIn(record.trace), ...record };
  const { observations, id: traceId = null, sessionId = null, userId = null } = trace;
  if (!Array.isArray(observations)) return undefined;
  return observations.map((one) => (isJsonObject(one) ? { traceId, sessionId, userId, ...one } : one));
}

/** Before its SDKs used OpenTelemetry, an id could be any text. */
function hexOf(id: Json | undefined, bytes: 8 | 16): string | undefined {
  const text = idIn(id);
  if (text?.length === bytes * 2 && /^[\da-f]+$/i.test(text)) return hexId(text, bytes);
  return text && hash("sha256", text).slice(0, bytes * 2);
}

/** The page's download writes a string as JSON once more. */
function unquoted(value: Json | undefined): Json | undefined {
  try {
    return typeof value === "string" && value.startsWith('"') ? parseJson(value) : value;
  } catch {
    return value;
  }
}

const microsecondsOf = (time: Json | undefined): number => Date.parse(idIn(time) ?? "") * 1000 || 0;

export function readObservation(observation: JsonObject): Span {
  const [traceId, spanId] = [hexOf(observation.traceId, 16), hexOf(observation.id, 8)];
  if (!traceId || !spanId) throw new Unreadable("A Langfuse observation needs an `id` and a `traceId`.");
  const type = idIn(observation.type)?.toLowerCase();
  const attributes = Object.entries({
    [TYPE]: type,
    [LEVEL]: observation.level,
    [`${OF}input`]: unquoted(observation.input),
    [`${OF}output`]: unquoted(observation.output),
    [`${OF}status_message`]: observation.statusMessage,
    [`${OF}model.name`]: observation.model,
    "session.id": observation.sessionId,
    "user.id": observation.userId,
  }).filter((entry): entry is [string, Json] => entry[1] !== undefined && entry[1] !== null);
  return {
    traceId,
    spanId,
    parentId: hexOf(observation.parentObservationId, 8),
    name: idIn(observation.name) ?? "",
    isServer: false,
    startUs: microsecondsOf(observation.startTime),
    endUs: microsecondsOf(observation.endTime),
    attributes: new Map(attributes),
    // One that never ended has no outcome.
    failed: type === "tool" && observation.endTime === null && (observation.output ?? null) === null,
  };
}
