import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "@/db/client";
import { indexProgress } from "@/lib/server/features/search/index-maintenance";
import type { IngestReply, ReportedEvent } from "@/sdk/src/contract";
import { memoryOf, millisecondsOf, percentile, type Reference, report, secondsFor } from "./measure";
import type { Rig, Tenant } from "./rig";
import { take } from "./shop";
import { spanRequests } from "./spans";

const BATCH = 500;
/** Encoded before the clock starts, this many at a time. */
const STRETCH = 100_000;

export const batchesOf = (events: Iterator<ReportedEvent>, count: number): Buffer[] =>
  Array.from({ length: Math.ceil(count / BATCH) }, () => Buffer.from(JSON.stringify({ events: take(events, BATCH) })));

export async function sendBatch({ api }: Tenant, body: Buffer): Promise<void> {
  const reply = JSON.parse(await api.text("/api/v1/events", body)) as IngestReply;
  if (reply.accepted !== BATCH) throw new Error(`A batch was not stored whole: ${JSON.stringify(reply).slice(0, 300)}`);
}

/** Waits for the search index, which follows the log, and says how many seconds that took. */
export async function untilIndexed({ workspace }: Tenant): Promise<number> {
  const wait = async (): Promise<void> => {
    while ((await indexProgress(workspace)).lag > 0) await sleep(50);
  };
  return (await millisecondsOf(wait)) / 1000;
}

/** Sends `count` events, and reports on the last stretch of them. Returns how many bytes were sent. */
export async function measureIngest(
  tenant: Tenant,
  events: Iterator<ReportedEvent>,
  count: number,
  bare: Reference,
): Promise<number> {
  let bytes = 0;
  for (let left = count; left > 0; left -= STRETCH) {
    const size = Math.min(left, STRETCH);
    const batches = batchesOf(events, size);
    bytes += batches.reduce((sum, batch) => sum + batch.length, 0);
    await untilIndexed(tenant);
    const seconds = await secondsFor(batches, 3, (body) => sendBatch(tenant, body));
    if (left > STRETCH) continue;
    report("Events stored, in batches of 500", size / seconds, "a second", bare);
    report(
      "… until they are all in the search index too",
      size / (seconds + (await untilIndexed(tenant))),
      "a second",
      bare,
    );
  }
  return bytes;
}

export async function measureDisk(events: number, bytesSent: number): Promise<void> {
  const [row] = await sql()<
    { bytes: number }[]
  >`select sum(pg_total_relation_size(relid))::bigint as bytes from pg_stat_user_tables`;
  report("Disk for an event, with evidence and every index", (row?.bytes ?? 0) / events, "bytes", {
    name: "as sent",
    value: bytesSent / events,
  });
}

const SPANS = 20_000;

export async function measureOtlp(tenant: Tenant, seed: number, peer?: Reference): Promise<void> {
  const [stored, searchable]: [number[], number[]] = [[], []];
  for (let run = 0; run < 3; run++) {
    const { bodies } = spanRequests(seed + run, SPANS);
    const before = (await indexProgress(tenant.workspace)).size;
    const seconds = await secondsFor(bodies, 2, (body) => tenant.api.text("/otlp/v1/traces", body));
    if ((await indexProgress(tenant.workspace)).size - before < SPANS) throw new Error("Not every span was stored.");
    stored.push(SPANS / seconds);
    searchable.push(SPANS / (seconds + (await untilIndexed(tenant))));
  }
  report("OTLP spans stored", percentile(stored, 50), "a second", peer);
  report("… until they are all in the search index too", percentile(searchable, 50), "a second", peer);
}

/** Far more than the server will queue, all at once. */
export async function measureOverload(rig: Rig, tenant: Tenant, events: Iterator<ReportedEvent>): Promise<void> {
  const batches = batchesOf(events, 200_000);
  let [refused, peak] = [0, 0];
  await secondsFor(batches, 64, async (body) => {
    const { status } = await tenant.api.send("/api/v1/events", body);
    if (status === 503) refused += 1;
    else if (status !== 200) throw new Error(`Overload was answered with ${status}.`);
    peak = Math.max(peak, memoryOf(rig.server?.pid, "VmRSS"));
  });
  report(`Batches refused with 503, of ${batches.length} from 64 clients`, refused, "");
  report("Memory of the server meanwhile, at most", peak, "MB");
  await untilIndexed(tenant);
}
