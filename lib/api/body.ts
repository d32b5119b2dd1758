import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { inTurn } from "@/lib/server/platform/turns";
import { type Json, LIMITS } from "@/sdk/src/contract";
import { parseJson } from "@/sdk/src/json";
import { Charge, type Payer } from "./admission";

/** A body that stops arriving for this long is given up, and its room is freed. */
const LONGEST_SILENCE_MS = 15_000;

/** Parsed, an empty object takes twenty times its text, so objects, lists and members are weighed beside the bytes. */
const WEIGHT_OF = { container: 32, member: 8 };
/** Below this, no body could hold enough of them to matter. */
const WORTH_WEIGHING = 64 * 1024;

const charges = new Map<IncomingMessage, Charge>();

const tooLarge = (): Refusal =>
  new Refusal(
    413,
    "too_large",
    "The request is past the limit of 10 MB after decompression. Send it in smaller parts.",
  );

export function releaseBody(incoming: IncomingMessage): void {
  charges.get(incoming)?.release();
  charges.delete(incoming);
}

/** What each value of a byte adds to its own weight. */
const EXTRA_WEIGHTS = new Uint8Array(256);
for (const byte of Buffer.from("{[")) EXTRA_WEIGHTS[byte] = WEIGHT_OF.container;
for (const byte of Buffer.from(":")) EXTRA_WEIGHTS[byte] = WEIGHT_OF.member;

/** It counts those within text too, since many tools send their JSON as text, which is parsed later. */
function weightOf(bytes: Buffer): number {
  if (bytes.length < WORTH_WEIGHING) return bytes.length;
  let weight = bytes.length;
  for (let at = 0, end = bytes.length; at < end; at++) weight += EXTRA_WEIGHTS[bytes[at] as number] as number;
  return weight;
}

function receive(incoming: IncomingMessage, charge: Charge): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const cutShort = (): Refusal => invalid("The request ended before its body did.");
    if (incoming.destroyed) return reject(cutShort());
    let chunks: Buffer[] = [];
    let size = 0;
    const silence = setTimeout(() => incoming.destroy(), LONGEST_SILENCE_MS);
    function fail(error: unknown): void {
      clearTimeout(silence);
      incoming.off("data", take);
      chunks = [];
      reject(error);
    }
    function take(chunk: Buffer): void {
      size += chunk.length;
      silence.refresh();
      try {
        if (size > LIMITS.requestBytes) throw tooLarge();
        charge.growTo(size);
        chunks.push(chunk);
      } catch (error) {
        fail(error);
      }
    }
    incoming.on("data", take).on("error", () => fail(cutShort()));
    incoming.on("close", () => incoming.readableEnded || fail(cutShort()));
    incoming.on("end", () => {
      clearTimeout(silence);
      resolve(Buffer.concat(chunks));
    });
  });
}

const unzipped = (sent: Buffer): Promise<Buffer> =>
  promisify(gunzip)(sent, { maxOutputLength: LIMITS.requestBytes }).catch((error) => {
    throw error.code === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : invalid("The body is not valid gzip.");
  });

/** The request's body, gunzipped if need be, within the limits. */
export async function bytesOf(incoming: IncomingMessage, payer: Payer): Promise<Buffer> {
  const encoding = incoming.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip") {
    throw new Refusal(415, "unsupported_encoding", "Send the body as it is, or with Content-Encoding: gzip.");
  }
  if (Number(incoming.headers["content-length"] ?? 0) > LIMITS.requestBytes) throw tooLarge();
  const charge = new Charge(payer);
  charges.set(incoming, charge);
  const sent = await receive(incoming, charge);
  // A few kilobytes can unpack to the limit, so a workspace unpacks one body at a time, and pays before the next.
  async function unzip(): Promise<Buffer> {
    const whole = await unzipped(sent);
    charge.growTo(whole.length);
    return whole;
  }
  const bytes = encoding === "identity" ? sent : await inTurn([`unzip ${payer.workspace}`], unzip);
  await charge.roomToParse(weightOf(bytes));
  return bytes;
}

const decoder = new TextDecoder();

/** An empty body reads as `{}`. */
export async function jsonOf(incoming: IncomingMessage, payer: Payer): Promise<Json> {
  const bytes = await bytesOf(incoming, payer);
  try {
    return bytes.length === 0 ? {} : parseJson(decoder.decode(bytes));
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = /position \d+/.exec((error as Error).message);
    throw new Refusal(400, "invalid_json", `The body is not valid JSON${position ? `, at ${position[0]}` : ""}.`);
  }
}
