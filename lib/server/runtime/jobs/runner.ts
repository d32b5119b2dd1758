import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { eq, lt, or, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { jobLease } from "@/db/schema/install";
import { logHeads } from "@/db/schema/log";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore } from "@/db/store";
import { operator } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { job as checkpoints } from "./checkpoints";
import { job as deadlines } from "./deadlines";
import { type Job, MORE } from "./job";
import { job as notifications } from "./notifications";
import { job as providerNotices } from "./provider-notices";
import { job as releases } from "./releases";
import { job as retention } from "./retention";
import { job as revisits } from "./revisits";
import { job as search } from "./search";
import { job as slack } from "./slack";
import { type Head, Turns } from "./turns";

const JOBS: Record<string, Job> = {
  checkpoints,
  deadlines,
  notifications,
  providerNotices,
  releases,
  retention,
  revisits,
  search,
  slack,
};

const LEASE_SECONDS = 6;
const RENEW_MS = 2000;

/** A row, not a session's lock: it works through a pooler, and a frozen node loses it. */
async function takeLease(node: string): Promise<boolean> {
  const expiresAt = sql`now() + ${LEASE_SECONDS} * interval '1 second'`;
  const taken = await installStore()
    .insert(jobLease)
    .values({ node, expiresAt })
    .onConflictDoUpdate({
      target: jobLease.single,
      set: { node, expiresAt },
      setWhere: or(eq(jobLease.node, node), lt(jobLease.expiresAt, sql`now()`)),
    })
    .returning();
  return taken.length > 0;
}

const listHeads = compiled((_: Given<object>) =>
  query
    .select({ ...WORKSPACE, changes: sql<number>`${logHeads.size} + ${logHeads.settingsVersion}` })
    .from(workspaces)
    .innerJoin(everyWorkspace(logHeads), eq(logHeads.workspaceId, workspaces.id))
    .orderBy(workspaces.id),
);

async function roundOf(job: Job, turns: Turns): Promise<Head[]> {
  const [heads, due] = await Promise.all([listHeads(installStore(), {}), job.due?.()]);
  return job.everyWorkspace
    ? heads
    : turns.next(
        heads,
        due?.map(({ workspaceId }) => workspaceId),
      );
}

/** Starts the background jobs. The function it returns stops them, after the runs now under way. */
export function startJobs(jobs: Record<string, Job> = JOBS): () => Promise<void> {
  const node = randomUUID();
  const stop = new AbortController();
  const { signal } = stop;
  setMaxListeners(0, signal);
  let leading = false;

  const failed = (job: string, workspace?: string) => (err: unknown) => {
    logger.error({ err, job, workspace }, "job failed");
  };
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => {});

  async function renewLease(): Promise<void> {
    leading = (await takeLease(node).catch(failed("lease"))) ?? false;
  }

  async function keepLease(): Promise<void> {
    for (await pause(RENEW_MS); !signal.aborted; await pause(RENEW_MS)) await renewLease();
  }

  async function repeat(name: string, job: Job): Promise<void> {
    const isOurs = () => !signal.aborted && (leading || job.everyNode);
    const turns = new Turns();
    while (!signal.aborted) {
      const round = isOurs() && (await roundOf(job, turns).catch(failed(name)));
      for (const head of round || []) {
        if (!isOurs()) break;
        const { changes: _, ...workspace } = head;
        const outcome = await job.run(operator(workspace, "system"), signal).catch((error) => {
          failed(name, workspace.name)(error);
          return MORE;
        });
        turns.ran(head, outcome === MORE);
      }
      await pause(round ? job.everyMs : Math.min(job.everyMs, RENEW_MS));
    }
    await job.settled?.();
  }

  const running = renewLease().then(() =>
    Promise.all([keepLease(), ...Object.entries(jobs).map(([name, job]) => repeat(name, job))]),
  );

  return async () => {
    stop.abort();
    await running;
    await installStore().delete(jobLease).where(eq(jobLease.node, node)).catch(failed("lease"));
  };
}
