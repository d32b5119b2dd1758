import { createReadStream, createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream as NodeWebStream } from "node:stream/web";
import { createGunzip, createGzip } from "node:zlib";
import { Decrypter, Encrypter } from "age-encryption";
import { z } from "zod";
import { readSettings } from "@/lib/server/platform/config";
import { SetupError } from "@/lib/setup-error";

// A backup is an age file (age-encryption.org/v1) around gzip. Inside are sections, one after another. A section is
// any number of frames, each a 32-bit length and that many bytes, and ends with a frame of no bytes.

export type Section = AsyncIterable<Buffer> | Iterable<Buffer>;

const FRAME_BYTES = 256 * 1024;

const passphrase = (): string =>
  readSettings(
    z.object({
      DEEDBOOK_BACKUP_KEY: z.string("must hold the backup's passphrase. Keep a copy of it away from this machine"),
    }),
  ).DEEDBOOK_BACKUP_KEY;

function frame(pieces: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), ...pieces]);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}

async function* framed(sections: AsyncIterable<Section>): AsyncGenerator<Buffer> {
  for await (const section of sections) {
    let pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of section) {
      pieces.push(piece);
      size += piece.length;
      if (size < FRAME_BYTES) continue;
      yield frame(pieces);
      [pieces, size] = [[], 0];
    }
    if (size > 0) yield frame(pieces);
    yield frame([]);
  }
}

const toWeb = (stream: Readable) => Readable.toWeb(stream) as ReadableStream<Uint8Array>;
const fromWeb = (stream: ReadableStream<Uint8Array>) => Readable.fromWeb(stream as NodeWebStream);

/** Resolves once the file is on disk. */
export async function writeArchive(file: string, sections: AsyncIterable<Section>): Promise<void> {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase());
  // 128 MB of memory for each guess. The default takes twice that, which a small container may not have.
  encrypter.setScryptWorkFactor(17);
  const gzip = createGzip({ level: 1, chunkSize: FRAME_BYTES });
  const encrypted = fromWeb(await encrypter.encrypt(toWeb(gzip)));
  await Promise.all([
    pipeline(framed(sections), gzip),
    pipeline(encrypted, createWriteStream(file, { mode: 0o600, flush: true })),
  ]);
}

/** Reads a backup's sections in order. No byte is handed out before it has been authenticated. */
export class ArchiveReader {
  private pending = Buffer.alloc(0);

  private constructor(
    private readonly file: string,
    private readonly chunks: AsyncIterator<Buffer>,
  ) {}

  static async open(file: string): Promise<ArchiveReader> {
    const decrypter = new Decrypter();
    decrypter.addPassphrase(passphrase());
    const plain = await decrypter.decrypt(toWeb(createReadStream(file))).catch((error: Error) => {
      if ("syscall" in error) throw error;
      const wrongKey = error.message.includes("no identity matched");
      throw new SetupError(
        wrongKey ? `DEEDBOOK_BACKUP_KEY does not open ${file}.` : `${file} is not a Deedbook backup.`,
      );
    });
    const gunzip = createGunzip({ chunkSize: FRAME_BYTES });
    // A failure destroys `gunzip`, and so reaches whoever reads it.
    pipeline(fromWeb(plain), gunzip).catch(() => {});
    return new ArchiveReader(file, gunzip[Symbol.asyncIterator]());
  }

  async *section(): AsyncGenerator<Buffer> {
    for (;;) {
      const length = (await this.take(4)).readUInt32BE();
      if (length === 0) return;
      yield await this.take(length);
    }
  }

  /** Reads to the end, which is where a cut or a changed tail shows. */
  async finish(): Promise<void> {
    if (this.pending.length > 0 || (await this.next())) throw this.damaged();
  }

  private async take(length: number): Promise<Buffer> {
    while (this.pending.length < length) {
      const chunk = await this.next();
      if (!chunk) throw this.damaged();
      this.pending = Buffer.concat([this.pending, chunk]);
    }
    const taken = this.pending.subarray(0, length);
    this.pending = this.pending.subarray(length);
    return taken;
  }

  private async next(): Promise<Buffer | undefined> {
    const { value } = await this.chunks.next().catch(() => Promise.reject(this.damaged()));
    return value;
  }

  private damaged(): SetupError {
    return new SetupError(`${this.file} is damaged or cut short. Nothing was changed. Use another copy of it.`);
  }
}
