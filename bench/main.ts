import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { asOwner, closeInstall, openInstall } from "@/lib/server/runtime/install";
import { measureBare } from "./bare";
import { measureCommands, measureImport } from "./commands";
import { measureGate } from "./gate";
import { measureIncidentWork } from "./incidents";
import { measureDisk, measureIngest, measureOtlp, measureOverload } from "./ingest";
import { measureLimits } from "./limits";
import { heading, memoryOf, millisecondsOf, report } from "./measure";
import { measureMlflow } from "./mlflow";
import { measureLargePages, measurePages } from "./pages";
import { Random } from "./random";
import { measureReads } from "./reads";
import { measureRebuild } from "./rebuild";
import { freePort, Rig } from "./rig";
import { type Landmark, shopEvents } from "./shop";
import { measureTrial } from "./trial";

const PARTS = [
  "reads",
  "pages",
  "incidents",
  "commands",
  "gate",
  "rebuild",
  "limits",
  "trial",
  "otlp",
  "overload",
  "large-pages",
  "import",
];

const { values } = parseArgs({
  options: {
    events: { type: "string", default: "100000,1000000" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: PARTS.join() },
    "import-mb": { type: "string", default: "1000" },
    mlflow: { type: "string" },
  },
});
const sizes = values.events.split(",").map(Number);
const seed = Number(values.seed) * 1000;
const wants = (part: string): boolean => values.only.split(",").includes(part);
// Not the events' own seed, or it would draw the ids that they already have.
const random = new Random(seed + 5);
const rig = new Rig(await freePort());

async function measureStart(): Promise<void> {
  heading("Start");
  await rig.start();
  await rig.stop();
  report("A warm start, with its database", await millisecondsOf(() => rig.start()), "ms");
  await fetch(`${rig.url}/sign-in`);
  await sleep(5000);
  report("Memory of the idle server", memoryOf(rig.server?.pid, "VmRSS"), "MB");
}

async function measureAll(): Promise<void> {
  await measureStart();
  await openInstall();
  const peer = values.mlflow === undefined ? undefined : await measureMlflow(rig, values.mlflow, seed);
  const bare = await measureBare(seed);
  const [shop, other] = [await rig.tenant("shop"), await rig.tenant("other")];
  const landmarks: Landmark[] = [];
  const events = shopEvents(seed, Math.max(...sizes), landmarks);
  const floods = shopEvents(seed + 1, 1_000_000);

  let loaded = 0;
  for (const [round, size] of sizes.entries()) {
    heading(`At ${size.toLocaleString("en-US")} events`);
    const bytes = await measureIngest(shop, events, size - loaded, bare.insert);
    report("Memory of the server so far, at most", memoryOf(rig.server?.pid, "VmHWM"), "MB");
    if (loaded === 0) await measureDisk(size, bytes);
    loaded = size;
    // What autovacuum would do within minutes, and would otherwise do in mid-measurement.
    await asOwner((owner) => owner`vacuum analyze`);
    const known = landmarks.slice(0, -1);
    if (wants("reads")) await measureReads(shop, random, known, peer);
    if (wants("pages")) await measurePages(rig, shop, random, known);
    if (wants("incidents")) await measureIncidentWork(shop);
    const [erased] = landmarks.splice(random.int(known.length), 1) as [Landmark];
    if (wants("commands")) await measureCommands(rig, shop, erased, size / 10);
    landmarks.splice(0, landmarks.length, ...landmarks.filter(({ email }) => email !== erased.email));
    if (wants("otlp")) await measureOtlp(shop, seed + 10 * round, peer?.ingest);
    if (wants("gate")) await measureGate(rig, [shop, other], random, floods, bare.commit);
    if (wants("rebuild")) await measureRebuild(rig, shop, random, floods);
  }

  if (wants("limits")) {
    heading("Limits and facts");
    await measureLimits(shop, random);
  }

  heading("Large inputs");
  if (wants("trial")) await measureTrial(rig, random);
  if (wants("large-pages")) await measureLargePages(rig, random, seed + 2);
  if (wants("overload")) await measureOverload(rig, other, floods);
  await Promise.all([shop.api.close(), other.api.close(), rig.stop()]);
  if (wants("import")) await measureImport(rig, seed + 3, Number(values["import-mb"]));
}

console.log(`Seed ${values.seed}; ${cpus().length} cores (${cpus()[0]?.model}); Node ${process.version}`);
try {
  await measureAll();
} finally {
  await rig.stop();
  await closeInstall();
  rig.remove();
}
