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
const REFERENCE_MS = 5000;

type Work = () => Promise<unknown>;

/** How long one client's gate calls took until `awaited` ended, with other work repeated alongside. */
async function callsDuring(
  awaited: Promise<unknown>,
  tenant: Tenant,
  random: Random,
  alongside: Work[],
): Promise<number[]> {
  const calls: number[] = [];
  let isRunning = true;
  const ended = awaited.finally(() => {
    isRunning = false;
  });
  async function repeat(work: Work): Promise<void> {
    while (isRunning) await work();
  }
  await Promise.all([ended, ...[() => cycle(tenant, random, calls), ...alongside].map(repeat)]);
  return calls;
}

/** `deedbook rebuild` in a process of its own, while one client keeps the gate busy. */
export async function measureRebuild(
  rig: Rig,
  tenant: Tenant,
  random: Random,
  events: Iterator<ReportedEvent>,
): Promise<void> {
  const { workspace } = tenant;
  async function measure(when: string, ...alongside: Work[]): Promise<void> {
    await untilIndexed(tenant);
    const undisturbed = await callsDuring(sleep(REFERENCE_MS), tenant, random, alongside);
    const rebuilding = rig.command("rebuild", "--workspace", workspace.name);
    const calls = await callsDuring(rebuilding, tenant, random, alongside);
    const { seconds, peakMb, stdout } = await rebuilding;
    const replayed = (JSON.parse(stdout) as { events: number }).events.toLocaleString("en-US");
    report(`\`rebuild\` ${when}, ending at ${replayed} events`, seconds, `s, ${Math.round(peakMb)} MB`);
    for (const [what, p] of [
      ["gate p99 meanwhile", 99],
      ["the slowest call", 100],
    ] as const) {
      report(`… ${what}`, percentile(calls, p), "ms", { name: "with no rebuild", value: percentile(undisturbed, p) });
    }
  }

  await timings(300, () => cycle(tenant, random), 0);
  await measure("of sound tables");
  await storeOf(workspace)
    .update(actions)
    .set({ refusals: sql`${actions.refusals} + 1` });
  await measure("with every action's row wrong");
  await measure("while events are reported", () =>
    Promise.all([sleep(BETWEEN_BATCHES_MS), ...batchesOf(events, 1).map((body) => sendBatch(tenant, body))]),
  );
}
