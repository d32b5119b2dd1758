import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { asOwner } from "@/lib/server/runtime/install";
import { Client } from "./client";
import { percentile, type Reference, secondsFor, timings } from "./measure";
import { freePort, type Rig, untilAnswering } from "./rig";
import { spanRequests } from "./spans";

const SPANS = 20_000;
const RUNS = 3;

export type Peer = Record<"ingest" | "list" | "trace" | "search", Reference>;

function install(folder: string): string {
  const program = join(folder, "bin", "mlflow");
  const packages = ["mlflow=3.10.1", "psycopg2", "python=3.12"];
  if (!existsSync(program))
    spawnSync("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", ...packages], {
      stdio: "inherit",
    });
  if (!existsSync(program)) throw new Error("MLflow could not be installed. --mlflow needs micromamba on the PATH.");
  return program;
}

async function measure(url: string, seed: number, stored: () => Promise<number>): Promise<Peer> {
  const headers = { "x-mlflow-experiment-id": "0" };
  const rates: number[] = [];
  const traceIds: string[] = [];
  for (let run = 0; run < RUNS; run++) {
    const requests = spanRequests(seed + run, SPANS);
    traceIds.push(...requests.traceIds);
    // A new connection each time, or all requests could land on one of its workers.
    async function send(body: Uint8Array): Promise<void> {
      const client = new Client(url, headers);
      await client.text("/v1/traces", body).finally(() => client.close());
    }
    rates.push(SPANS / (await secondsFor(requests.bodies, 2, send)));
  }
  if ((await stored()) !== SPANS * RUNS) throw new Error("MLflow did not store every span.");

  const api = new Client(url, headers);
  const locations = [{ type: "MLFLOW_EXPERIMENT", mlflow_experiment: { experiment_id: "0" } }];
  const search = (filter?: string) => api.json("/api/3.0/mlflow/traces/search", { locations, max_results: 50, filter });
  const p95 = async (work: (index: number) => Promise<unknown>): Promise<Reference> => ({
    name: "MLflow",
    value: percentile(await timings(60, work), 95),
  });
  const peer = {
    ingest: { name: "MLflow", value: percentile(rates, 50) },
    list: await p95(() => search()),
    trace: await p95((index) => api.json(`/api/3.0/mlflow/traces/get?trace_id=tr-${traceIds[index * 150]}`)),
    search: await p95(() => search("trace.text LIKE '%refund%'")),
  };
  await api.close();
  return peer;
}

/** MLflow, with four workers and no job runner, on the same PostgreSQL and the same spans. It is installed in `folder`. */
export async function measureMlflow(rig: Rig, folder: string, seed: number): Promise<Peer> {
  const program = install(resolve(folder));
  const { host, user } = await asOwner(async (owner) => {
    await owner`create database mlflow`;
    const [row] = await owner`select current_setting('unix_socket_directories') as host, current_user as user`;
    return { host: String(owner.options.path ?? row?.host).replace(/\/\.s\.PGSQL.*|"/g, ""), user: String(row?.user) };
  });
  const port = await freePort();
  const store = `postgresql+psycopg2://${user}@/mlflow?host=${host}&port=5432`;
  const args = ["server", "--host", "127.0.0.1", "--port", `${port}`, "--workers", "4", "--backend-store-uri", store];
  const quiet = { MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "1", MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false" };
  const env = { ...process.env, ...quiet, PATH: `${resolve(folder, "bin")}:${process.env.PATH}` };
  const server = spawn(program, args, { cwd: rig.folder, env, detached: true, stdio: "ignore" });
  const database = postgres({ host, user, database: "mlflow", port: 5432, max: 1 });
  try {
    const url = `http://127.0.0.1:${port}`;
    await untilAnswering(`${url}/health`, server);
    // Its first answer comes while the other workers are still starting.
    await sleep(15_000);
    return await measure(url, seed, async () => {
      await database`analyze`;
      return Number((await database`select count(*) from spans`)[0]?.count);
    });
  } finally {
    if (server.pid && server.exitCode === null) await Promise.all([once(server, "exit"), process.kill(-server.pid)]);
    await database.end();
    await asOwner((owner) => owner`drop database mlflow with (force)`);
  }
}
