import type { ActionReply, FinishRequest, ReportedEvent } from "./contract";
import { type Courier, ONE_REQUEST } from "./courier";
import { randomId } from "./ids";
import { idsOf, packed, type Report, type Subject, threadOf } from "./parcel";
import { recordable } from "./payload";
import type { Spool } from "./spool";
import type { ToolRules } from "./tool-rules";
import { actionPath } from "./transport";

const BATCH_DELAY_MS = 20;
const RETRY_MS = 5000;

/** `work` as a function that runs it once more after any run under way. Those who ask meanwhile share that run. */
function inRounds<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let latest: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    next ??= latest.then(() => {
      next = undefined;
      return work();
    });
    latest = next;
    return next;
  };
}

const failureOf = (work: Promise<void>): Promise<unknown> => work.catch((error) => error);

const reportOn = (action: ActionReply, attemptId: string, report: FinishRequest): Report => ({
  path: actionPath(action.action_id, `/attempts/${encodeURIComponent(attemptId)}/finish`),
  report,
});

/**
 * What the process owes Deedbook. New events, the spool and each call's own conversation are sent side by side, so that
 * none waits for another. An event may therefore be sent twice, and its id makes that harmless.
 */
export class Outbox {
  /** An event stays here until it is in Deedbook or in the spool. */
  private readonly queued = new Set<ReportedEvent>();
  private readonly catchingUp = new Map<string, Promise<unknown>>();
  /** True at first, since an earlier process may have left parcels. */
  private mayHaveParcels = true;
  private batchTimer: NodeJS.Timeout | undefined;
  private retryTimer: NodeJS.Timeout | undefined;
  private readonly emptyQueue = inRounds(() => this.sendQueue());
  private readonly emptySpool = inRounds(() => this.drain());

  constructor(
    private readonly courier: Courier,
    private readonly rules: ToolRules,
    private readonly spool: Spool,
  ) {}

  record(event: ReportedEvent): void {
    // Copied now, so that neither a later change nor a value that JSON cannot hold reaches the batch.
    const copies = Object.entries(event).map(([name, value]) => [
      name,
      value && typeof value === "object" ? recordable(value) : value,
    ]);
    this.queued.add({ event_id: randomId("ev"), occurred_at: new Date().toISOString(), ...Object.fromEntries(copies) });
    this.batchTimer ??= setTimeout(() => this.flush(), BATCH_DELAY_MS);
  }

  /** Reports an attempt's end. Returns the action, or undefined if the report has to wait. It never rejects. */
  finish(action: ActionReply, attemptId: string, request: FinishRequest): Promise<ActionReply | undefined> {
    const report = this.rules.strip(request);
    // The attempt's own earlier report, that it was queued, must not overtake this one.
    return this.catchUp({ action_id: action.action_id })
      .then(() => this.courier.sendReport(reportOn(action, attemptId, report)))
      .catch((error) => this.finishLater(action, attemptId, report, error));
  }

  async finishLater(action: ActionReply, attemptId: string, report: FinishRequest, cause: unknown): Promise<undefined> {
    await this.spool.addReport(reportOn(action, attemptId, report), action, cause);
    this.retryLater();
  }

  /** Resolves once all that was recorded so far is in Deedbook or in the spool. It never rejects. */
  async flush(): Promise<void> {
    if (await this.emptyQueue()) await this.emptySpool();
  }

  /** Resolves once Deedbook has all that is owed about this conversation, trace or action, and rejects if it cannot. */
  async catchUp(subject: Subject): Promise<void> {
    const thread = threadOf(subject);
    // Calls of one conversation take turns, so that only the first has anything to send.
    const turn = Promise.resolve(this.catchingUp.get(thread)).then(() => failureOf(this.sendAbout(idsOf(subject))));
    this.catchingUp.set(thread, turn);
    const failure = await turn;
    if (this.catchingUp.get(thread) === turn) this.catchingUp.delete(thread);
    if (failure) throw failure;
    if (this.mayHaveParcels && !this.retryTimer) this.emptySpool();
  }

  private async sendAbout(ids: string[]): Promise<void> {
    const isOwn = ({ conversation_id, trace_id, action_id }: Subject) =>
      ids.some((id) => id === conversation_id || id === trace_id || id === action_id);
    // Looked at before the spool, since an event may be on its way from here to there.
    const queued = [...this.queued].filter(isOwn);
    const parcels = await this.spool.about(ids);
    if (queued.length + parcels.length === 0) return;
    await this.rules.load();
    await this.sendParcels(parcels, isOwn);
    for (const name of parcels) this.spool.passOver(name, ids);
    await this.courier.sendEvents(this.stripped(queued));
    for (const event of queued) this.queued.delete(event);
  }

  /** False if Deedbook did not take it all. */
  private async sendQueue(): Promise<boolean> {
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    if (this.queued.size === 0) return true;
    let failure = await failureOf(this.rules.load());
    for (const batch of packed([...this.queued], ONE_REQUEST)) {
      const events = this.stripped(batch.filter((event) => this.queued.has(event)));
      failure ??= await failureOf(this.courier.sendEvents(events));
      if (failure) await this.spool.addEvents({ events, provisional: !this.rules.known }, failure);
      for (const event of batch) this.queued.delete(event);
    }
    if (failure) this.retryLater();
    return !failure;
  }

  private async drain(): Promise<void> {
    if (!this.mayHaveParcels) return;
    this.mayHaveParcels = false;
    try {
      await this.rules.load();
      await this.sendParcels(await this.spool.all(), () => true);
    } catch {
      this.retryLater();
    }
  }

  /** Sends the wanted events of many parcels in few requests, and removes each parcel of which nothing is left. */
  private async sendParcels(names: string[], isWanted: (event: ReportedEvent) => boolean): Promise<void> {
    const events: ReportedEvent[] = [];
    const emptied: string[] = [];
    let bytes = 0;
    const send = async () => {
      await this.courier.sendEvents(events.splice(0));
      for (const name of emptied.splice(0)) await this.spool.remove(name);
      bytes = 0;
    };
    for (const name of names) {
      const parcel = await this.spool.read(name);
      if (!parcel) continue;
      if ("report" in parcel) {
        await this.courier.sendReport(parcel);
        await this.spool.remove(name);
        continue;
      }
      const wanted = parcel.events.filter(isWanted);
      if (events.length + wanted.length > ONE_REQUEST.events || bytes > ONE_REQUEST.bytes) await send();
      events.push(...(parcel.provisional ? this.stripped(wanted) : wanted));
      bytes += JSON.stringify(wanted).length;
      if (wanted.length === parcel.events.length) emptied.push(name);
    }
    await send();
  }

  private stripped(events: ReportedEvent[]): ReportedEvent[] {
    return events.map((event) => this.rules.strip(event));
  }

  private retryLater(): void {
    this.mayHaveParcels = true;
    this.retryTimer ??= setTimeout(() => {
      this.retryTimer = undefined;
      this.flush();
    }, RETRY_MS).unref();
  }
}
