import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "@/db/client";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { operator } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { job as checkpoints } from "./checkpoints";
import { job as deadlines } from "./deadlines";
import type { Job } from "./job";
import { job as notifications } from "./notifications";
import { job as providerNotices } from "./provider-notices";
import { job as retention } from "./retention";
import { job as search } from "./search";

const JOBS: Record<string, Job> = { checkpoints, deadlines, notifications, providerNotices, retention, search };

const LEASE_SECONDS = 6;
const RENEW_MS = 2000;

/** A row, not a session's lock: it works through a pooler, and a frozen node loses it. */
async function takeLease(node: string): Promise<boolean> {
  const taken = await sql()`
    insert into job_lease (node, expires_at) values (${node}, now() + ${LEASE_SECONDS} * interval '1 second')
    on conflict (single) do update set node = excluded.node, expires_at = excluded.expires_at
    where job_lease.node = excluded.node or job_lease.expires_at < now()`;
  return taken.count > 0;
}

/** Starts the background jobs. The function it returns stops them, after the runs now under way. */
export function startJobs(jobs: Record<string, Job> = JOBS): () => Promise<void> {
  const node = randomUUID();
  const stop = new AbortController();
  const { signal } = stop;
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
    while (!signal.aborted) {
      const workspaces = isOurs() && (await listWorkspaces().catch(failed(name)));
      for (const workspace of workspaces || []) {
        if (isOurs()) await job.run(operator(workspace, "system"), signal).catch(failed(name, workspace.name));
      }
      await pause(workspaces ? job.everyMs : Math.min(job.everyMs, RENEW_MS));
    }
    await job.settled?.();
  }

  const running = renewLease().then(() =>
    Promise.all([keepLease(), ...Object.entries(jobs).map(([name, job]) => repeat(name, job))]),
  );

  return async () => {
    stop.abort();
    await running;
    await sql()`delete from job_lease where node = ${node}`.catch(failed("lease"));
  };
}
