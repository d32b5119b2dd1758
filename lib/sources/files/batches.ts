import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { decodeRequest } from "../otlp/protobuf";
import { Unreadable } from "../values";
import { type Placed, RecordReader } from "./records";
import { FILE_LIMITS, Splitter, tooLarge } from "./splitter";

const BATCH_ITEMS = 3000;
const BATCH_BYTES = 4 * 1024 * 1024;

/** What is wrong with the file as a whole. Any other error, such as a lost connection, is thrown on. */
function faultOfFile(error: unknown): string {
  if (error instanceof Unreadable) return error.message;
  if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) throw error;
  return "This is not a whole gzip file, though its name ends in .gz.";
}

async function* jsonBatches(bytes: AsyncIterable<Buffer>): AsyncGenerator<Placed[]> {
  const [splitter, reader] = [new Splitter(), new RecordReader()];
  let batch: Placed[] = [];
  let size = 0;
  try {
    for await (const chunk of bytes) {
      for (const piece of splitter.push(chunk)) for (const item of reader.read(piece)) batch.push(item);
      size += chunk.length;
      if (batch.length < BATCH_ITEMS && size < BATCH_BYTES) continue;
      yield batch;
      [batch, size] = [[], 0];
    }
  } catch (error) {
    batch.push(...reader.read({ line: splitter.line, problem: faultOfFile(error) }));
  }
  yield batch.concat(splitter.end().flatMap((piece) => reader.read(piece)));
}

/** A protobuf file is one export request, and so one record. */
async function* protobufBatches(bytes: AsyncIterable<Buffer>): AsyncGenerator<Placed[]> {
  const reader = new RecordReader();
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > FILE_LIMITS.recordBytes) throw new Unreadable(tooLarge(FILE_LIMITS));
      chunks.push(chunk);
    }
    yield reader.readValue(decodeRequest(Buffer.concat(chunks)), 1);
  } catch (error) {
    yield reader.read({ line: 1, problem: faultOfFile(error) });
  }
}

/** Reads a file in batches of bounded size. Its name says only whether it is gzipped, and whether it is protobuf. */
export function batchesOf(name: string, stream: Readable): AsyncGenerator<Placed[]> {
  // `pipeline` passes a failure on to the last stream, where the loop over it meets it.
  const bytes = /\.gz$/i.test(name) ? pipeline(stream, createGunzip(), () => {}) : stream;
  return /\.(?:pb|binpb|protobuf)(?:\.gz)?$/i.test(name) ? protobufBatches(bytes) : jsonBatches(bytes);
}
