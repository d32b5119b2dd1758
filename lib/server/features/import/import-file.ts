import type { Readable } from "node:stream";
import type { ImportReport } from "@/lib/domain/import-report";
import { recordEvents } from "@/lib/server/core/record/record";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { batchesOf } from "@/lib/sources/files/batches";
import type { Placed, Position } from "@/lib/sources/files/records";
import { ignoredSpan, unreadSpan } from "@/lib/sources/otlp/strangers";
import type { Unread } from "@/lib/sources/values";
import type { IngestReply, Rejection } from "@/sdk/src/contract";
import { recordAuditRecords } from "./audit-records";
import { recordSpans } from "./spans";
import { noteUnread, withExamples } from "./unread";

const MOST_REJECTIONS_LISTED = 1000;
const NO_CALLS = "Nothing was imported: none of this file's spans is a tool call in a convention that Deedbook knows.";

type Problem = Position & Unread;

/** One file on its way into `report`, which may count other files too. */
interface Importing {
  caller: Caller;
  file: string;
  report: ImportReport;
}

async function reject({ caller, file, report }: Importing, problems: Problem[]): Promise<void> {
  report.rejected_count += problems.length;
  const listed = problems.sort((a, b) => a.index - b.index).slice(0, MOST_REJECTIONS_LISTED - report.rejected.length);
  report.rejected.push(...listed.map((problem) => ({ file, ...problem })));
  await noteUnread(caller, "file", problems);
}

async function storeBatch(importing: Importing, batch: readonly Placed[]): Promise<void> {
  const { caller, report } = importing;
  const problems = batch.flatMap((item): Problem[] =>
    "problem" in item ? [{ ...item.position, ...item.problem }] : [],
  );
  function count(reply: IngestReply, rejected: (Rejection & Unread)[], items: readonly Placed[]): void {
    report.accepted += reply.accepted;
    report.duplicates += reply.duplicates;
    for (const rejection of rejected) problems.push({ ...rejection, ...(items[rejection.index] as Placed).position });
  }

  const events = batch.filter((item) => "event" in item);
  if (events.length > 0) {
    const sent = events.map((item) => item.event);
    const reply = await recordEvents(caller, sent, { history: true });
    count(reply, withExamples(reply.rejected, sent), events);
  }
  const audits = batch.filter((item) => "audit" in item);
  if (audits.length > 0) {
    const reply = await recordAuditRecords(
      caller,
      audits.map((item) => item.audit),
    );
    count(reply, reply.rejected, audits);
  }
  const spans = batch.filter((item) => "span" in item);
  if (spans.length > 0) {
    const reply = await recordSpans(
      caller,
      spans.map((item) => item.span),
      { history: true },
    );
    count(reply, reply.rejected, spans);
    report.spans += spans.length;
    report.ignored += reply.ignored.length;
    await noteUnread(caller, "file", reply.ignored.map(ignoredSpan));
  }
  await reject(importing, problems);
}

const accountedFor = ({ accepted, duplicates, rejected_count }: ImportReport): number =>
  accepted + duplicates + rejected_count;

/**
 * Imports a file of any size in bounded memory, adding to `report` as batches reach the disk.
 * If this throws, importing the file again completes it.
 */
export async function importFile(caller: Caller, name: string, stream: Readable, report: ImportReport): Promise<void> {
  authorize(caller, "events:record");
  const importing = { caller, file: name, report };
  const before = accountedFor(report);
  let first: Placed | undefined;
  // The next batch is read while one is stored. Two are never stored at once, as events with no time keep file order.
  let storing = Promise.resolve();
  try {
    for await (const batch of batchesOf(name, stream)) {
      await storing;
      first ??= batch[0];
      storing = storeBatch(importing, batch);
      storing.catch(() => {});
    }
  } finally {
    await storing;
  }
  // Most spans give nothing, and need no reason. A whole file of them is not a success.
  if (first && "span" in first && accountedFor(report) === before) {
    await reject(importing, [{ ...first.position, ...unreadSpan(first.span, NO_CALLS) }]);
  }
}
