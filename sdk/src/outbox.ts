import { setTimeout as sleep } from "node:timers/promises";
import { type ActionReply, type FinishRequest, type IngestReply, LIMITS, type ReportedEvent } from "./contract";
import { DeedbookError, describeError } from "./errors";
import type { Folder } from "./folder";
import { randomId } from "./ids";
import { recordable } from "./payload";
import type { ToolRules } from "./tool-rules";
import type { Transport } from "./transport";

/** What waits to be sent. Events are `provisional` if they were stripped before the catalogue's rules were known. */
type Parcel = { path: string; report: FinishRequest } | { events: ReportedEvent[]; provisional: boolean };

const BATCH_DELAY_MS = 20;
const RETRY_MS = 5000;
const CATCH_UP_MS = 1000;
const PREFIX = "parcel-";

/** A wrong key or address can be put right, so only a refusal of the content itself is final. */
const isFinal = (error: unknown): error is DeedbookError =>
  error instanceof DeedbookError && error.status !== 401 && error.code !== "not_deedbook";

function* batchesOf(events: ReportedEvent[]): Generator<ReportedEvent[]> {
  let batch: ReportedEvent[] = [];
  let bytes = 0;
  for (const event of events) {
    const size = Buffer.byteLength(JSON.stringify(event));
    if (batch.length === LIMITS.batchEvents || (batch.length > 0 && bytes + size > LIMITS.requestBytes / 2)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(event);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** Sends reports and events, and keeps in the spool those that Deedbook could not take. It never throws. */
export class Outbox {
  private events: ReportedEvent[] = [];
  /** Parcels that the disk would not take either. */
  private readonly unwritten = new Set<Parcel>();
  /** True at first, since an earlier process may have left parcels. */
  private mayHaveParcels = true;
  private sending = Promise.resolve();
  private nextRound: Promise<void> | undefined;
  private batchTimer: NodeJS.Timeout | undefined;
  private retryTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly rules: ToolRules,
    private readonly spool: Folder,
    private readonly warn: (message: string) => void,
  ) {}

  record(event: ReportedEvent): void {
    // Copied now, so that neither a later change nor a value that JSON cannot hold reaches the batch.
    const copies = Object.entries(event).map(([name, value]) => [
      name,
      value && typeof value === "object" ? recordable(value) : value,
    ]);
    this.events.push({
      event_id: randomId("ev"),
      occurred_at: new Date().toISOString(),
      ...Object.fromEntries(copies),
    });
    this.batchTimer ??= setTimeout(() => this.flush(), BATCH_DELAY_MS);
  }

  /** Reports an attempt's end. Returns the action, or undefined if the report has to wait. */
  async finish(path: string, request: FinishRequest): Promise<ActionReply | undefined> {
    const report = this.rules.strip(request);
    try {
      return await this.sendReport(path, report);
    } catch (error) {
      await this.keep({ path, report }, error);
      return undefined;
    }
  }

  finishLater(path: string, report: FinishRequest, cause: unknown): Promise<void> {
    return this.keep({ path, report }, cause);
  }

  /** Resolves once all that was recorded so far is in Deedbook or in the spool. */
  flush(): Promise<void> {
    this.nextRound ??= this.sending.then(() => {
      this.nextRound = undefined;
      return this.sendAll().catch((error) => this.warn(`Could not read the spool: ${describeError(error)}`));
    });
    this.sending = this.nextRound;
    return this.sending;
  }

  /** Lets the gate hear of earlier messages and late reports first, without letting a backlog hold up a call. */
  async catchUp(): Promise<void> {
    await Promise.race([this.flush(), sleep(CATCH_UP_MS, undefined, { ref: false })]);
  }

  private async sendAll(): Promise<void> {
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    const events = this.events.splice(0);
    if (events.length === 0 && !this.mayHaveParcels) return;

    let failure: unknown = await this.rules.load().catch((error) => error);
    for (const batch of batchesOf(events.map((event) => this.rules.strip(event)))) {
      const parcel = { events: batch, provisional: !this.rules.known };
      failure ??= await this.deliver(parcel);
      if (failure) await this.keep(parcel, failure);
    }
    if (failure || !(await this.drain())) this.retryLater();
  }

  private async drain(): Promise<boolean> {
    if (!this.mayHaveParcels) return true;
    this.mayHaveParcels = false;
    for (const parcel of this.unwritten) {
      if (await this.deliver(parcel)) return false;
      this.unwritten.delete(parcel);
    }
    for (const name of await this.spool.names(PREFIX)) {
      const parcel = await this.spool.read<Parcel>(name).catch(() => this.warn(`Skipped ${name}: it is unreadable.`));
      if (!parcel) continue;
      if (await this.deliver(parcel)) return false;
      await this.spool.remove(name);
    }
    return true;
  }

  /** Returns the error if the parcel should be sent again later. */
  private async deliver(parcel: Parcel): Promise<unknown> {
    try {
      if ("report" in parcel) await this.sendReport(parcel.path, parcel.report);
      else
        await this.sendEvents(parcel.provisional ? parcel.events.map((one) => this.rules.strip(one)) : parcel.events);
    } catch (error) {
      if (!isFinal(error)) return error;
      const wasNeverGranted = error.status === 404 && "report" in parcel && parcel.report.result === "not_accepted";
      if (!wasNeverGranted) this.warn(`Deedbook refused a report: ${error.message}`);
    }
    return undefined;
  }

  private async sendEvents(events: ReportedEvent[]): Promise<void> {
    const { rejected } = await this.transport.post<IngestReply>("/events", { events });
    for (const { index, code, message } of rejected) {
      // A resumed run records its messages again, under the same ids but at a later time.
      if (code !== "event_id_conflict") this.warn(`Deedbook refused a ${events[index]?.event_type} event: ${message}`);
    }
  }

  /** That the tool ran matters more than what it returned, so a report refused for its content is sent bare. */
  private async sendReport(path: string, report: FinishRequest): Promise<ActionReply> {
    try {
      return await this.transport.post(path, report);
    } catch (error) {
      if (!isFinal(error) || ![400, 413, 422].includes(error.status)) throw error;
      this.warn(`Deedbook refused the details of a report, so only its result was sent: ${error.message}`);
      return this.transport.post(path, { result: report.result });
    }
  }

  private async keep(parcel: Parcel, cause: unknown): Promise<void> {
    try {
      await this.spool.write(`${randomId(`${PREFIX}${Date.now()}`)}.json`, parcel);
      if (!this.retryTimer) this.warn(`Reports are waiting in ${this.spool.path}. ${describeError(cause)}`);
    } catch (error) {
      this.unwritten.add(parcel);
      this.warn(`A report is waiting in memory only; set DEEDBOOK_SPOOL to a writable folder. ${describeError(error)}`);
    }
    this.retryLater();
  }

  private retryLater(): void {
    this.mayHaveParcels = true;
    this.retryTimer ??= setTimeout(() => {
      this.retryTimer = undefined;
      this.flush();
    }, RETRY_MS).unref();
  }
}
