import { createHash } from "node:crypto";
import { LIMITS, type ReportedEvent } from "./contract";
import { describeError } from "./errors";
import type { Folder } from "./folder";
import { randomId } from "./ids";
import { type Batch, idsOf, type Parcel, packed, type Report, type Subject, threadOf } from "./parcel";
import type { Seal } from "./seal";

/** In a provisional batch any field may be a credential, so the whole events are sealed and `events` are bare. */
type Stored = Report | (Batch & { sealed?: string });

export const MEGABYTE = 1024 * 1024;
const MOST_IN_MEMORY = 32 * MEGABYTE;
const ROOM = { events: LIMITS.batchEvents, bytes: MEGABYTE, threads: 12 };

// A name tells the parcel's size and whom it is about, so that one listing of the folder is all the index there is.
const PREFIX = "parcel-";
const NAME = /^parcel-\d+-(?<bytes>\d+)-(?<tags>[\da-f.]+)_/;

const tagOf = (id: string): string => createHash("sha256").update(id).digest("hex").slice(0, 10);

function describe(name: string): { bytes: number; tags: string[] } {
  const { bytes = 0, tags } = NAME.exec(name)?.groups ?? {};
  return { bytes: Number(bytes), tags: tags?.split(".") ?? [] };
}

const bare = ({ input, output, error, ...event }: ReportedEvent): ReportedEvent => event;

/** The parcels that Deedbook could not take yet: on disk or, if the disk will not take them either, in memory. */
export class Spool {
  private readonly known = new Set<string>();
  private readonly byTag = new Map<string, Set<string>>();
  private readonly unwritten = new Map<string, Stored>();
  private bytes = 0;
  private hasWarned = false;
  private listed: Promise<void> | undefined;

  constructor(
    private readonly folder: Folder,
    private readonly seal: Seal,
    private readonly mostBytes: number,
    private readonly warn: (message: string) => void,
  ) {}

  /** A report is kept even in a full spool. There are few, since no attempt begins while Deedbook is down. */
  addReport(report: Report, action: Subject, cause: unknown): Promise<void> {
    return this.write(report, idsOf(action), Buffer.byteLength(JSON.stringify(report)), cause);
  }

  async addEvents({ events, provisional }: Batch, cause: unknown): Promise<void> {
    await this.ready();
    let lost = 0;
    for (const list of packed(events, ROOM)) {
      const stored = {
        provisional,
        events: list,
        ...(provisional && { events: list.map(bare), sealed: this.seal.close(list) }),
      };
      const bytes = Buffer.byteLength(JSON.stringify(stored));
      const room = this.unwritten.size > 0 ? Math.min(this.mostBytes, MOST_IN_MEMORY) : this.mostBytes;
      if (this.bytes + bytes > room) lost += list.length;
      else await this.write(stored, list.map(threadOf), bytes, cause);
    }
    if (lost > 0)
      this.warn(`The spool in ${this.folder.path} is full, so ${lost} of the latest events were not recorded.`);
  }

  /** Every parcel's name, oldest first, those of other processes included. */
  async all(): Promise<string[]> {
    await (this.listed ? this.listed.then(() => this.list()) : this.ready());
    return [...this.known].sort();
  }

  /** The names of the parcels that may hold something about these ids, oldest first. */
  async about(ids: string[]): Promise<string[]> {
    await this.ready();
    if (this.byTag.size === 0) return [];
    return [...new Set(ids.flatMap((id) => [...(this.byTag.get(tagOf(id)) ?? [])]))].sort();
  }

  /** Undefined if another process has sent it, or it cannot be read. */
  async read(name: string): Promise<Parcel | undefined> {
    const stored =
      this.unwritten.get(name) ??
      (await this.folder.read<Stored>(name).catch(() => this.warn(`Skipped ${name}: it is unreadable.`)));
    if (!stored) return void this.forget(name);
    if (!("sealed" in stored) || !stored.sealed) return stored;
    const events = this.seal.open<ReportedEvent[]>(stored.sealed);
    if (!events) this.warn(`${name} was sealed under another key, so its calls are sent without input and output.`);
    return { events: events ?? stored.events, provisional: true };
  }

  async remove(name: string): Promise<void> {
    if (!this.unwritten.delete(name)) await this.folder.remove(name).catch((error) => this.complain(error));
    this.forget(name);
  }

  /** What the parcel holds about these ids has been sent. The rest of it still waits. */
  passOver(name: string, ids: string[]): void {
    this.untag(name, ids.map(tagOf));
  }

  private ready(): Promise<void> {
    this.listed ??= this.list();
    return this.listed;
  }

  private async list(): Promise<void> {
    const names = await this.folder.names(PREFIX).catch((error) => this.complain(error));
    for (const name of names ?? []) this.learn(name);
  }

  private async write(stored: Stored, ids: string[], bytes: number, cause: unknown): Promise<void> {
    const tags = [...new Set(ids)].map(tagOf).join(".");
    const name = `${randomId(`${PREFIX}${Date.now()}-${bytes}-${tags}`)}.json`;
    try {
      await this.folder.write(name, stored);
      if (!this.hasWarned) this.warn(`Reports are waiting in ${this.folder.path}. ${describeError(cause)}`);
      this.hasWarned = true;
    } catch (error) {
      this.unwritten.set(name, stored);
      this.warn(`A report is waiting in memory only; set DEEDBOOK_SPOOL to a writable folder. ${describeError(error)}`);
    }
    this.learn(name);
  }

  private learn(name: string): void {
    if (this.known.has(name)) return;
    const { bytes, tags } = describe(name);
    this.known.add(name);
    this.bytes += bytes;
    for (const tag of tags) this.byTag.set(tag, (this.byTag.get(tag) ?? new Set()).add(name));
  }

  private forget(name: string): void {
    if (!this.known.delete(name)) return;
    const { bytes, tags } = describe(name);
    this.bytes -= bytes;
    this.untag(name, tags);
    if (this.known.size === 0) this.hasWarned = false;
  }

  private untag(name: string, tags: string[]): void {
    for (const tag of tags) {
      const names = this.byTag.get(tag);
      if (names?.delete(name) && names.size === 0) this.byTag.delete(tag);
    }
  }

  private complain(error: unknown): undefined {
    this.warn(`Could not use the spool: ${describeError(error)}`);
    return undefined;
  }
}
