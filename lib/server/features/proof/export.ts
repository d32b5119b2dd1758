import { createHash } from "node:crypto";
import { type Envelope, msBetween } from "@/lib/domain/envelope";
import type { ExportRecord } from "@/lib/domain/events/staff";
import { EXPORT_FORMAT, line, signedSummary, WITHHELD_REASONS } from "@/lib/log/export-format";
import { ExportReader } from "@/lib/log/export-verifier";
import { signNote } from "@/lib/log/note";
import { countOf, pagesOf, type Range } from "@/lib/log/ranges";
import { type Failure, failureOf } from "@/lib/log/verdict";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { publicKeys, signers } from "@/lib/server/platform/keyring";
import { staffDirectory } from "../access/roster";
import { checkpointNow, originOf, signedSoFar } from "./checkpoints";
import { BodyWriter } from "./export-body";
import { type ExportScope, select, withRemovals, withRules } from "./export-scope";
import { checkedReason } from "./reason";
import { raiseAlarm } from "./seal";
import { removalsIn, staffEnvelopes } from "./staff-events";

const PAGE = 250;
/** An export's event lists what it held in at most this many ranges, and beyond that only their span. */
const MOST_RANGES = 1000;
/** How long after it was logged an export can still be fetched. */
const FETCH_WITHIN_MS = 5 * 60_000;

export interface ExportOptions {
  scope?: ExportScope;
  /** People must give one. */
  reason?: string;
  onProgress?: (done: number, total: number) => void;
}

/** It holds no transaction open: the checkpoint is signed last, so it covers whatever was erased meanwhile. */
async function* proven(
  workspace: Workspace,
  record: ExportRecord,
  onProgress: ExportOptions["onProgress"],
): AsyncGenerator<string> {
  const { scope, log_size: size, events, held } = record;
  const ranges =
    scope.kind === "period" && countOf(held) > events ? (await select(workspace, scope, size)).ranges : held;
  const writer = new BodyWriter(workspace, await removalsIn(workspace));
  const known = withRemovals(
    await withRules(workspace, ranges),
    writer.removals.filter(({ seq }) => seq < size),
  );
  let done = 0;
  for (const seqs of pagesOf(known, PAGE)) {
    yield* writer.events(seqs);
    done += seqs.length;
    onProgress?.(Math.min(done, events), events);
  }
  const checkpoint = await checkpointNow(workspace);
  const late = withRemovals(known, writer.removals).flatMap(([first, last]): Range[] =>
    last < writer.next ? [] : [[Math.max(first, writer.next), last]],
  );
  for (const seqs of pagesOf(late, PAGE)) yield* writer.events(seqs);
  yield* await writer.omit([[writer.next, checkpoint.size]]);
  yield line({ type: "checkpoint", note: checkpoint.note });
}

async function* signedText(
  workspace: Workspace,
  logged: Envelope<"log.exported">,
  onProgress?: ExportOptions["onProgress"],
): AsyncGenerator<string> {
  const record = logged.data;
  const origin = originOf(workspace);
  const header = line({
    type: "export",
    format: EXPORT_FORMAT,
    workspace: workspace.name,
    origin,
    exported_at: logged.recorded_at,
    scope: record.scope,
    staff: await staffDirectory(workspace),
    withheld: WITHHELD_REASONS,
  });
  const whole = createHash("sha256").update(header);
  yield header;
  for await (const chunk of proven(workspace, record, onProgress)) {
    whole.update(chunk);
    yield chunk;
  }
  yield line({ type: "signature", note: signNote(signedSummary(origin, whole.digest("base64")), signers()) });
}

const damaged = ({ message }: Failure): Refusal =>
  new Refusal(409, "log_unverified", `The log is damaged, so an export of it would not verify. ${message}`);

/** Reads each chunk as the recipient will, before it leaves. At the first fault it stops, short of the signature. */
async function* textOf(...args: Parameters<typeof signedText>): AsyncGenerator<string> {
  const reader = new ExportReader(publicKeys());
  const chunks = signedText(...args);
  for (let done = false; !done; ) {
    let text = "";
    const failure = await failureOf(async () => {
      const next = await chunks.next();
      done = next.done === true;
      text = next.value ?? "";
      for (const one of text.split("\n")) if (one) reader.read(one);
    });
    if (failure) {
      await raiseAlarm(args[0], failure);
      throw damaged(failure);
    }
    if (text) yield text;
  }
}

/** Logs an export. Nothing leaves before this is on disk. */
async function logExport(caller: Caller, options: ExportOptions): Promise<Envelope<"log.exported">> {
  authorize(caller, "log:export");
  const { workspace } = caller;
  const reason = caller.kind === "operator" && !options.reason ? undefined : checkedReason(options.reason);
  const failure = await failureOf(() => checkpointNow(workspace));
  if (failure) throw damaged(failure);

  const { size } = await signedSoFar(workspace);
  const { scope, ranges } = await select(workspace, options.scope ?? {}, size);
  const held: Range[] =
    ranges.length > MOST_RANGES && scope.kind === "period" ? [[ranges[0]?.[0] ?? 0, ranges.at(-1)?.[1] ?? 0]] : ranges;
  const data: ExportRecord = { scope, log_size: size, events: countOf(ranges), held };
  const logged = await change(caller, (book) => book.append(staffEvent(caller, "log.exported", { data }, { reason })));
  return logged;
}

/** For a download, which cannot say why it broke off: logs the export, and reads it through once to see that it holds. */
export async function prepareExport(caller: Caller, options: ExportOptions): Promise<Envelope<"log.exported">> {
  const logged = await logExport(caller, options);
  for await (const _ of textOf(caller.workspace, logged));
  return logged;
}

/** The text of the export that this caller has just logged, in chunks of whole lines. */
export async function fetchExport(caller: Caller, seq: number): Promise<AsyncIterable<string>> {
  authorize(caller, "log:export");
  const [logged] = Number.isSafeInteger(seq)
    ? await staffEnvelopes(caller.workspace, ["log.exported"], undefined, seq)
    : [];
  if (logged?.seq !== seq || logged.by !== caller.id) throw notFound("export of yours");
  if (msBetween(logged.recorded_at, currentTime()) > FETCH_WITHIN_MS) {
    throw new Refusal(409, "export_expired", "This link has expired. Export again, so that it is logged again.");
  }
  return textOf(caller.workspace, logged);
}

export async function exportLog(
  caller: Caller,
  options: ExportOptions = {},
): Promise<AsyncIterable<string> & { events: number }> {
  const logged = await logExport(caller, options);
  return Object.assign(textOf(caller.workspace, logged, options.onProgress), { events: logged.data.events });
}
