import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { APP_ROLE, Cluster } from "@/db/cluster";
import { migrate } from "@/db/migrate";

/** Vitest's global set-up: one real cluster, whose migrated database each test file copies. */
export default async function startCluster(project) {
  const folder = mkdtempSync(join(tmpdir(), "deedbook-test-"));
  const cluster = await Cluster.join(join(folder, "postgres"), console.error);
  const stop = async () => {
    await cluster.leave();
    rmSync(folder, { recursive: true, force: true });
  };
  const owner = postgres(cluster.urls().owner, { onnotice: () => {} });
  try {
    await migrate(owner, APP_ROLE).finally(() => owner.end());
  } catch (error) {
    await stop();
    throw error;
  }
  project.provide("clusterUrls", cluster.urls("postgres"));
  return stop;
}
