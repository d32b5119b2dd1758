import { setImmediate } from "node:timers/promises";
import { bulkInsert } from "@/db/bulk";
import { details, events, evidence, treeNodes } from "@/db/schema/log";
import type { Store } from "@/db/store";

const insertEvents = bulkInsert(events, { json: "envelope" });
const insertDetails = bulkInsert(details, { json: "body" });
const insertEvidence = bulkInsert(evidence);
const insertNodes = bulkInsert(treeNodes);

/** Fewer rows than this are not worth a message of their own. */
const MANY = 50;

/**
 * The rows that a transaction adds to the log's tables. One workspace's commits follow one another, so a large one
 * sends its rows in stages: the database stores each while this process works out the next.
 */
export class LogRows {
  readonly events: (typeof events.$inferInsert)[] = [];
  readonly details: (typeof details.$inferInsert)[] = [];
  readonly evidence: (typeof evidence.$inferInsert)[] = [];
  readonly nodes: (typeof treeNodes.$inferInsert)[] = [];
  /** Ends when all that was sent ahead has been answered, and fails with the first failure. */
  sentAhead: Promise<unknown> = Promise.resolve();

  constructor(private readonly store: Store) {}

  private sendAhead(sending: Promise<unknown>): void {
    this.sentAhead = Promise.all([this.sentAhead, sending]);
    this.sentAhead.catch(() => {});
  }

  /** Sends the events so far, and lets them leave. */
  async sendEvents(): Promise<void> {
    if (this.events.length < MANY) return;
    this.sendAhead(insertEvents(this.store, this.events.splice(0)));
    await setImmediate();
  }

  /** Sends all the rest behind the first query of `work`. Nothing is sent once this has ended, even by failing. */
  async sendRestDuring<T>(work: Promise<T>): Promise<T> {
    if (this.details.length >= MANY) {
      await Promise.race([work, setImmediate()]);
      this.sendAhead(this.write());
    }
    return work;
  }

  /** Stores the rows that have not been sent. */
  write(): Promise<unknown> {
    return Promise.all([
      insertEvents(this.store, this.events.splice(0)),
      insertDetails(this.store, this.details.splice(0)),
      insertEvidence(this.store, this.evidence.splice(0)),
      insertNodes(this.store, this.nodes.splice(0)),
    ]);
  }
}
