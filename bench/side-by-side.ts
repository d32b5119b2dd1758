import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import postgres from "postgres";
import { Cluster } from "@/db/cluster";
import { packageRoot } from "@/lib/package-root";
import { Client } from "./client";
import { cycle } from "./gate";
import { batchesOf } from "./ingest";
import { percentile, secondsFor, timings } from "./measure";
import { Random } from "./random";
import { readsOf } from "./reads";
import { freePort, untilAnswering } from "./rig";
import { CATALOGUE, type Landmark, shopEvents } from "./shop";
import { spanRequests } from "./spans";

// Compares this checkout with another that is built. They take turns at the same small pieces of work, so that the
// machine's moods fall on both alike.

const { values } = parseArgs({
  options: {
    against: { type: "string" },
    events: { type: "string", default: "100000" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "otlp,gate,reads" },
  },
});
if (!values.against) throw new Error("Give --against FOLDER, a built checkout of another version.");
const [seed, size] = [Number(values.seed) * 1000, Number(values.events)];
const ROUNDS = 10;

async function startSide(root: string) {
  const folder = mkdtempSync(join(tmpdir(), "deedbook-bench-"));
  chmodSync(folder, 0o755);
  const [home, port] = [join(folder, "home"), await freePort()];
  const env = { ...process.env, DEEDBOOK_HOME: home, DATABASE_URL: "", PORT: String(port), DEEDBOOK_LOG_LEVEL: "warn" };
  const bin = join(root, "bin/deedbook.js");
  // Each runs as its own `npm start` runs it.
  const flags: string[] =
    JSON.parse(readFileSync(join(root, "package.json"), "utf8")).scripts.start.match(/--\S+/g) ?? [];
  const server = spawn(process.execPath, [...flags, bin, "serve"], { env, stdio: ["ignore", "ignore", "inherit"] });
  await untilAnswering(`http://127.0.0.1:${port}/healthz`, server);
  const command = (...args: string[]) =>
    JSON.parse(String(execFileSync(process.execPath, [bin, ...args, "--json"], { env })));
  writeFileSync(join(folder, "tools.json"), JSON.stringify(CATALOGUE));
  command("tools", "apply", join(folder, "tools.json"));
  const { key } = command("key", "create", "--can", "gate,record,read");
  const api = new Client(`http://127.0.0.1:${port}`, { authorization: `Bearer ${key}` });
  const cluster = await Cluster.join(join(home, "postgres"), console.error);
  const owner = postgres(cluster.urls().owner, { max: 1 });
  const [postmaster] = readFileSync(join(home, "postgres/data/postmaster.pid"), "utf8").split("\n");

  return {
    api,
    owner,
    /** Between its turns it is frozen, or its background work would slow the other's. */
    async inTurn<T>(work: () => Promise<T>): Promise<T> {
      server.kill("SIGCONT");
      return work().finally(() => server.kill("SIGSTOP"));
    },
    /** The processor time that the server and its database have used so far. */
    cpuMs: () => ({
      node: cpuMsOf((pid) => pid === String(server.pid)),
      database: cpuMsOf((pid, parent) => [pid, parent].includes(postmaster ?? "")),
    }),
    async stop(): Promise<void> {
      await Promise.all([api.close(), owner.end()]);
      server.kill("SIGCONT");
      if (server.kill()) await once(server, "exit");
      await cluster.leave();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
type Side = Awaited<ReturnType<typeof startSide>>;

function cpuMsOf(isMeant: (pid: string, parent: string) => boolean): number {
  let ticks = 0;
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
      if (isMeant(pid, fields[1] ?? "")) for (const field of fields.slice(11, 15)) ticks += Number(field);
    } catch {
      // It ended meanwhile.
    }
  }
  return ticks * 10;
}

async function untilIndexed({ owner }: Side): Promise<void> {
  const isBehind = () =>
    owner`select from log_heads left join search_cursors using (workspace_id) where size > coalesce(indexed, 0)`;
  while ((await isBehind()).length > 0) await sleep(50);
}

const sides = [await startSide(resolve(values.against)), await startSide(packageRoot)];

/** `work` gives its times in milliseconds. The figure is the median of all rounds but the first, which warms up. */
async function compare(what: string, work: (side: Side, round: number) => Promise<number[]>): Promise<void> {
  const tallies = sides.map((side) => ({ side, times: [] as number[], node: 0, database: 0 }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const tally of round % 2 ? tallies : tallies.toReversed()) {
      const before = tally.side.cpuMs();
      const times = await tally.side.inTurn(() => work(tally.side, round).finally(() => untilIndexed(tally.side)));
      if (round === 0) continue;
      const after = tally.side.cpuMs();
      tally.times.push(...times);
      tally.node += after.node - before.node;
      tally.database += after.database - before.database;
    }
  }
  const [theirs = 0, ours = 0] = tallies.map(({ times }) => percentile(times, 50));
  const cpu = tallies.map(({ node, database }) => `${node} + ${database}`).join(" | ");
  console.log(
    `| ${what} | ${theirs.toPrecision(3)} | ${ours.toPrecision(3)} | ${(ours / theirs).toFixed(2)}× | ${cpu} |`,
  );
}

const posting = async ({ api }: Side, path: string, bodies: Uint8Array[], atOnce: number): Promise<number[]> => [
  1000 * (await secondsFor(bodies, atOnce, (body) => api.text(path, body))),
];

try {
  console.log("| Median, ms | Theirs | Ours | Ratio | Their CPU: Node + database | Ours |\n|---|---|---|---|---|---|");
  const landmarks: Landmark[] = [];
  const events = shopEvents(seed, size, landmarks);
  const batches = Array.from({ length: ROUNDS + 1 }, () =>
    batchesOf(events, Math.floor(size / (ROUNDS + 1) / 500) * 500),
  );
  await compare(`${500 * (batches[0]?.length ?? 0)} events`, (side, round) =>
    posting(side, "/api/v1/events", batches[round] ?? [], 3),
  );
  for (const { owner } of sides) await owner`vacuum analyze`;

  for (const [what, pathFor] of values.only.includes("reads") ? readsOf(new Random(seed)) : []) {
    const random = new Random(seed);
    const paths = Array.from({ length: ROUNDS + 1 }, () =>
      Array.from({ length: 15 }, () => pathFor(random.pick(landmarks.slice(0, -1)))),
    );
    await compare(what, ({ api }, round) => timings(12, (index) => api.text(`/api/v1${paths[round]?.[index]}`), 3));
  }
  if (values.only.includes("otlp")) {
    await compare("4,000 spans", (side, round) =>
      posting(side, "/otlp/v1/traces", spanRequests(seed + round, 4000).bodies, 2),
    );
  }
  if (values.only.includes("gate")) {
    for (const [clients, cycles] of [
      [32, 480],
      [1, 150],
    ] as const) {
      await compare(`A gate call, ${clients} at once`, async (side, round) => {
        const [random, calls] = [new Random(seed + clients * 100 + round), [] as number[]];
        await secondsFor(Array(cycles), clients, () => cycle(side, random, calls));
        return calls;
      });
    }
  }
} finally {
  await Promise.all(sides.map((side) => side.stop()));
}
