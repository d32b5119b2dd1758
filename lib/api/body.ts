import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { overloaded } from "@/lib/server/core/write/failures";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { type Json, LIMITS } from "@/sdk/src/contract";
import { parseJson } from "@/sdk/src/json";

/** All bodies in hand together. Parsed and prepared, each takes several times its size. */
const MOST_BYTES_HELD = 32 * 1024 * 1024;
/** A body this small is always taken, so that a flood of batches cannot shut out the gate. */
const ALWAYS_TAKEN = 16 * 1024;

let held = 0;
const heldBy = new WeakMap<IncomingMessage, number>();

const tooLarge = (): Refusal =>
  new Refusal(
    413,
    "too_large",
    "The request is past the limit of 10 MB after decompression. Send it in smaller parts.",
  );

function hold(incoming: IncomingMessage, size: number): void {
  const more = size - (heldBy.get(incoming) ?? 0);
  if (more <= 0) return;
  if (size > LIMITS.requestBytes) throw tooLarge();
  if (size > ALWAYS_TAKEN && held + more > MOST_BYTES_HELD) throw overloaded();
  held += more;
  heldBy.set(incoming, size);
}

export function releaseBody(incoming: IncomingMessage): void {
  held -= heldBy.get(incoming) ?? 0;
  heldBy.delete(incoming);
}

function receive(incoming: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const cutShort = (): void => reject(invalid("The request ended before its body did."));
    if (incoming.destroyed) return cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on("error", cutShort).on("end", () => resolve(Buffer.concat(chunks, size)));
    incoming.on("data", function take(chunk: Buffer) {
      size += chunk.length;
      try {
        hold(incoming, size);
        chunks.push(chunk);
      } catch (error) {
        incoming.off("data", take);
        reject(error);
      }
    });
  });
}

/** The request's body, gunzipped if need be, within the limits. */
export async function bytesOf(incoming: IncomingMessage): Promise<Buffer> {
  const encoding = incoming.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip") {
    throw new Refusal(415, "unsupported_encoding", "Send the body as it is, or with Content-Encoding: gzip.");
  }
  hold(incoming, Number(incoming.headers["content-length"] ?? 0));
  const sent = await receive(incoming);
  if (encoding === "identity") return sent;
  const bytes = await promisify(gunzip)(sent, { maxOutputLength: LIMITS.requestBytes }).catch((error) => {
    throw error.code === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : invalid("The body is not valid gzip.");
  });
  hold(incoming, bytes.length);
  return bytes;
}

const decoder = new TextDecoder();

/** An empty body reads as `{}`. */
export async function jsonOf(incoming: IncomingMessage): Promise<Json> {
  const bytes = await bytesOf(incoming);
  try {
    return bytes.length === 0 ? {} : parseJson(decoder.decode(bytes));
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = /position \d+/.exec((error as Error).message);
    throw new Refusal(400, "invalid_json", `The body is not valid JSON${position ? `, at ${position[0]}` : ""}.`);
  }
}
