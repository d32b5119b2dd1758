import type { Readable } from "node:stream";
import type { ImportReport } from "@/lib/domain/import-report";
import { recordEvents } from "@/lib/server/core/record/record";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { batchesOf } from "@/lib/sources/files/batches";
import type { Placed } from "@/lib/sources/files/records";
import type { IngestReply } from "@/sdk/src/contract";
import { recordAuditRecords } from "./audit-records";
import { recordSpans } from "./spans";

const MOST_REJECTIONS_LISTED = 1000;

async function storeBatch(caller: Caller, file: string, batch: readonly Placed[], report: ImportReport): Promise<void> {
  const rejected = batch.flatMap((item) => ("problem" in item ? [{ ...item.position, ...item.problem }] : []));
  function count(reply: IngestReply, items: readonly Placed[]): void {
    report.accepted += reply.accepted;
    report.duplicates += reply.duplicates;
    for (const rejection of reply.rejected)
      rejected.push({ ...rejection, ...(items[rejection.index] as Placed).position });
  }

  const events = batch.filter((item) => "event" in item);
  if (events.length > 0)
    count(
      await recordEvents(
        caller,
        events.map((item) => item.event),
      ),
      events,
    );
  const audits = batch.filter((item) => "audit" in item);
  if (audits.length > 0)
    count(
      await recordAuditRecords(
        caller,
        audits.map((item) => item.audit),
      ),
      audits,
    );
  const spans = batch.filter((item) => "span" in item);
  if (spans.length > 0)
    count(
      await recordSpans(
        caller,
        spans.map((item) => item.span),
      ),
      spans,
    );

  report.spans += spans.length;
  report.rejected_count += rejected.length;
  const listed = rejected.sort((a, b) => a.index - b.index).slice(0, MOST_REJECTIONS_LISTED - report.rejected.length);
  report.rejected.push(...listed.map((rejection) => ({ file, ...rejection })));
}

/**
 * Imports a file of any size in bounded memory, adding to `report` as batches reach the disk.
 * If this throws, importing the file again completes it.
 */
export async function importFile(caller: Caller, name: string, stream: Readable, report: ImportReport): Promise<void> {
  authorize(caller, "events:record");
  // The next batch is read while one is stored. Two are never stored at once, as events with no time keep file order.
  let storing = Promise.resolve();
  try {
    for await (const batch of batchesOf(name, stream)) {
      await storing;
      storing = storeBatch(caller, name, batch, report);
      storing.catch(() => {});
    }
  } finally {
    await storing;
  }
}
