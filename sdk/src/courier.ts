import { type ActionReply, type IngestReply, LIMITS, type ReportedEvent } from "./contract";
import { DeedbookError } from "./errors";
import { packed, type Report } from "./parcel";
import type { Transport } from "./transport";

export const ONE_REQUEST = { events: LIMITS.batchEvents, bytes: LIMITS.requestBytes / 2 };

/** A wrong key or address can be put right, so only a refusal of the content itself is final. */
const isFinal = (error: unknown): error is DeedbookError =>
  error instanceof DeedbookError && error.status !== 401 && error.code !== "not_deedbook";

/** Takes stripped reports and events to Deedbook. A method rejects only if they should be sent again later. */
export class Courier {
  constructor(
    private readonly transport: Transport,
    private readonly warn: (message: string) => void,
  ) {}

  async sendEvents(all: ReportedEvent[]): Promise<void> {
    for (const events of packed(all, ONE_REQUEST)) {
      const reply = await this.transport.post<IngestReply>("/events", { events }).catch((error) => this.giveUp(error));
      for (const { index, code, message } of reply?.rejected ?? []) {
        // A resumed run records its messages again, under the same ids but at a later time.
        if (code !== "event_id_conflict")
          this.warn(`Deedbook refused a ${events[index]?.event_type} event: ${message}`);
      }
    }
  }

  /** Returns the action, unless Deedbook refused the report for good. */
  async sendReport(parcel: Report): Promise<ActionReply | undefined> {
    try {
      return await this.sendWholeOrBare(parcel);
    } catch (error) {
      const wasNeverGranted = isFinal(error) && error.status === 404 && parcel.report.result === "not_accepted";
      return wasNeverGranted ? undefined : this.giveUp(error);
    }
  }

  /** That the tool ran matters more than what it returned, so a report refused for its content is sent bare. */
  private async sendWholeOrBare({ path, report }: Report): Promise<ActionReply> {
    try {
      return await this.transport.post(path, report);
    } catch (error) {
      if (!isFinal(error) || ![400, 413, 422].includes(error.status)) throw error;
      this.warn(`Deedbook refused the details of a report, so only its result was sent: ${error.message}`);
      return this.transport.post(path, { result: report.result });
    }
  }

  private giveUp(error: unknown): undefined {
    if (!isFinal(error)) throw error;
    this.warn(`Deedbook refused a report: ${error.message}`);
    return undefined;
  }
}
