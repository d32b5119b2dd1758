import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { ReportedEvent } from "@/sdk/src/contract";
import { cycle } from "./gate";
import { batchesOf, sendBatch, untilIndexed } from "./ingest";
import { percentile, report, timings } from "./measure";
import type { Random } from "./random";
import type { Rig, Tenant } from "./rig";

/** With batches of 500, about 1,000 events a second. */
const BETWEEN_BATCHES_MS = 500;

/** `deedbook rebuild` in a process of its own, while one client keeps the gate busy. */
export async function measureRebuild(
  rig: Rig,
  tenant: Tenant,
  random: Random,
  events: Iterator<ReportedEvent>,
): Promise<void> {
  const { workspace } = tenant;
  const undisturbed: number[] = [];
  await timings(300, () => cycle(tenant, random), 0);
  await timings(500, () => cycle(tenant, random, undisturbed), 0);
  const reference = { name: "with no rebuild", value: percentile(undisturbed, 99) };

  async function measure(when: string, ...alongside: (() => Promise<unknown>)[]): Promise<void> {
    await untilIndexed(tenant);
    const calls: number[] = [];
    let isRunning = true;
    const rebuilding = rig.command("rebuild", "--workspace", workspace.name).finally(() => {
      isRunning = false;
    });
    async function repeat(work: () => Promise<unknown>): Promise<void> {
      while (isRunning) await work();
    }
    await Promise.all([rebuilding, ...[() => cycle(tenant, random, calls), ...alongside].map(repeat)]);
    const { seconds, peakMb, stdout } = await rebuilding;
    const counts = JSON.parse(stdout) as Record<"events" | "rows", number>;
    const [replayed, changed] = [counts.events, counts.rows].map((count) => count.toLocaleString("en-US"));
    report(`\`rebuild\` ${when} (${replayed} events, ${changed} rows changed)`, seconds, `s, ${Math.round(peakMb)} MB`);
    report("… gate p99 meanwhile", percentile(calls, 99), "ms", reference);
    report("… its slowest call", percentile(calls, 100), "ms");
  }

  await measure("of sound tables");
  await storeOf(workspace)
    .update(actions)
    .set({ refusals: sql`${actions.refusals} + 1` });
  await measure("with every action's row wrong");
  await measure("while events are reported", () =>
    Promise.all([sleep(BETWEEN_BATCHES_MS), ...batchesOf(events, 1).map((body) => sendBatch(tenant, body))]),
  );
}
