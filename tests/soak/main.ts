import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { columns } from "@/cli/command";
import { caseJson } from "../support/cases";
import { until } from "../support/processes";
import { checkAcrossNodes, checkCrowd, checkLog } from "./checks";
import { FAULTS, promoteStandby } from "./faults";
import { BATCH, CREDIT_LIMIT, Load } from "./load";
import { LAYOUTS, Rig } from "./rig";

const { values } = parseArgs({
  options: {
    faults: { type: "string", default: "100" },
    layout: { type: "string", default: "single" },
    seed: { type: "string", default: "1" },
  },
});
const [count, layout] = [Number(values.faults), LAYOUTS[values.layout]];
if (!layout || !(count > 0)) {
  console.error(`Usage: npm run soak -- [--faults 100] [--layout ${Object.keys(LAYOUTS).join("|")}] [--seed 1]`);
  process.exit(2);
}

let state = Number(values.seed);
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

/** Every kind once a round, in a new order each round, so that even a short soak meets them all. */
function plan() {
  const faults = [];
  while (faults.length < count) {
    const round = Object.entries(FAULTS).map((fault) => ({ fault, place: random() }));
    faults.push(...round.sort((a, b) => a.place - b.place).map(({ fault }) => fault));
  }
  if (layout.standby) faults.splice(Math.floor(count / 2), 0, ["promote standby", promoteStandby]);
  return faults.slice(0, count);
}

async function soak(rig: Rig) {
  await rig.start(layout);
  const catalogue = join(rig.folder, "tools.json");
  writeFileSync(catalogue, JSON.stringify({ ...caseJson("tools.json"), limits: [CREDIT_LIMIT] }));
  await rig.command(["tools", "apply", catalogue]);
  const { key } = await rig.command(["key", "create", "--can", "gate,record,read", "--scopes", "refunds:write"]);
  const load = new Load(rig.nodes, key);
  const began = Date.now();
  const recoveries: Record<string, number[]> = {};

  for (const [index, [name, fault]] of plan().entries()) {
    await sleep(500 + random() * 1500);
    await fault({ rig, key, random, node: rig.nodes[Math.floor(random() * rig.nodes.length)] });
    const mendedAt = Date.now();
    await until(`writes to flow again after "${name}"`, () => load.flowsSince(mendedAt), 90_000);
    recoveries[name] = [...(recoveries[name] ?? []), Date.now() - mendedAt];
    console.log(`${index + 1}/${count} ${name}: writes flowed again after ${recoveries[name].at(-1)} ms`);
  }

  await load.stop();
  const seconds = Math.round((Date.now() - began) / 1000);
  const heardAfterMs = await checkAcrossNodes(rig, key);
  await checkCrowd(rig, key, load);
  await checkLog(rig, load);

  const rows = Object.entries(recoveries).map(([name, times]) => {
    times.sort((a, b) => a - b);
    return [name, times.length, times[Math.floor(times.length / 2)], times.at(-1)].map(String);
  });
  console.log(`
${columns([["fault", "times", "median recovery (ms)", "worst (ms)"], ...rows])}

Layout ${values.layout}, ${count} faults in ${seconds} s, ${load.retries} requests sent again.
${load.batches.length * BATCH} acknowledged events are each stored once.
${load.actions.size} actions, each raced by two workers, were each granted once.
${load.credits.size} limits, each raced for on every node, were each filled and not passed.
A waiting client heard of a decision after ${heardAfterMs} ms. verify passed on every node.`);
}

const rig = new Rig();
const interrupted = new Promise((_, reject) => {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => reject(new Error("Interrupted.")));
});
try {
  await Promise.race([soak(rig), interrupted]);
} catch (error) {
  console.error(error);
  for (const node of rig.nodes)
    console.error(`The end of ${node.url}'s log:\n${node.process?.output.stderr.slice(-3000)}`);
  process.exitCode = 1;
} finally {
  await rig.stop();
  process.exit();
}
