import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "@/lib/setup-error";
import { postgresBinaries } from "./binaries";
import type { ClusterFolder } from "./folder";

export const OWNER_ROLE = "deedbook_owner";

/** For a small machine that the app shares. Durability is left as PostgreSQL has it: every commit is on disk. */
const SETTINGS = {
  listen_addresses: "",
  shared_buffers: "512MB",
  effective_cache_size: "2GB",
  work_mem: "16MB",
  maintenance_work_mem: "128MB",
  wal_buffers: "16MB",
  max_wal_size: "2GB",
  checkpoint_timeout: "15min",
  max_connections: "200",
  random_page_cost: "1.1",
  jit: "off",
  max_parallel_workers_per_gather: "0",
  autovacuum_naptime: "15s",
  // A growing log is analysed often. At the usual 100, that takes a third of the database's time during a burst.
  default_statistics_target: "10",
  // Containers give /dev/shm 64 MB.
  dynamic_shared_memory_type: "sysv",
  // An error's detail and statement can quote customers' data, which erasure could not reach in a log.
  log_error_verbosity: "terse",
  log_min_error_statement: "panic",
  log_checkpoints: "off",
};

const dataFolder = (folder: ClusterFolder): string => join(folder.path, "data");
const pidFile = (folder: ClusterFolder): string => join(dataFolder(folder), "postmaster.pid");

export function startFailure(folder: ClusterFolder): SetupError {
  const lastLines = readFileSync(folder.logFile, "utf8").trimEnd().split("\n").slice(-5).join("\n");
  return new SetupError(`PostgreSQL did not start. The end of ${folder.logFile}:\n${lastLines}`);
}

/** Made aside and renamed, so that neither a crash nor a second process sees half a cluster. */
async function createData(folder: ClusterFolder): Promise<void> {
  const draft = join(folder.path, `draft-${randomUUID()}`);
  const flags = ["--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--data-checksums"];
  const locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  const args = ["-D", folder.inside(draft), "-U", OWNER_ROLE, "--lc-collate=C", `--lc-ctype=${locale}`, ...flags];
  try {
    const [code] = await once(folder.spawn(join(await postgresBinaries(), "initdb"), args), "exit");
    if (code !== 0) throw startFailure(folder);
    renameSync(draft, dataFolder(folder));
  } catch (error) {
    if (!existsSync(dataFolder(folder))) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Starts the server, which outlives this process. If one is running already, this one exits at once. */
export async function startServer(folder: ClusterFolder): Promise<ChildProcess> {
  const data = dataFolder(folder);
  if (!existsSync(data)) await createData(folder);
  const binaries = await postgresBinaries(Number(readFileSync(join(data, "PG_VERSION"), "utf8")));
  const settings = { ...SETTINGS, unix_socket_directories: `"${folder.inside(folder.socketFolder)}"` };
  const args = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const server = folder.spawn(join(binaries, "postgres"), ["-D", folder.inside(data), ...args]);
  await once(server, "spawn");
  server.unref();
  return server;
}

function pidFileLines(folder: ClusterFolder): string[] {
  try {
    return readFileSync(pidFile(folder), "utf8").split("\n");
  } catch {
    return [];
  }
}

export const serverPid = (folder: ClusterFolder): number | undefined => Number(pidFileLines(folder)[0]) || undefined;

/** PostgreSQL changes this status before it ends any session. */
export const serverIsReady = (folder: ClusterFolder): boolean => pidFileLines(folder)[7]?.trim() === "ready";

/** PostgreSQL's fast shutdown: it ends sessions, writes a checkpoint and removes its pid file. */
export async function stopServer(folder: ClusterFolder): Promise<void> {
  const pid = serverPid(folder);
  if (!pid) return;
  process.kill(pid, "SIGINT");
  const deadline = Date.now() + 60_000;
  while (serverPid(folder) === pid && Date.now() < deadline) await sleep(5);
}
