import { deepStrictEqual } from "node:assert";
import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { percentile, report, timings } from "./measure";
import { writeStatement } from "./reconcile";
import type { Finished, Rig, Tenant } from "./rig";
import { type Landmark, shopEvents, take } from "./shop";

function reportRun(what: string, { seconds, peakMb }: Finished): void {
  report(what, seconds, `s, ${Math.round(peakMb)} MB`);
}

export async function measureCommands(
  rig: Rig,
  { workspace }: Tenant,
  mark: Landmark,
  statementRows: number,
): Promise<void> {
  const run = (...args: string[]): Promise<Finished> => rig.command(...args, "--workspace", workspace.name);
  for (const args of [
    ["key", "list"],
    ["explain", mark.order],
  ]) {
    report(`\`${args[0]}\`, a short command, p50`, percentile(await timings(5, () => run(...args), 1), 50), "ms");
  }
  reportRun("`verify`", await run("verify"));

  const file = join(rig.folder, "scratch");
  reportRun("`export` of one trace", await run("export", "--out", `${file}.trace`, "--trace", mark.trace));
  reportRun("`export` of everything", await run("export", "--out", `${file}.all`));
  reportRun("`verify` of that file", await run("verify", `${file}.all`));
  reportRun(
    "`erase` by e-mail address",
    await run("erase", mark.email, "--reason", "Benchmark", "--reach", "conversations"),
  );

  const { rows, expected } = await writeStatement(workspace, `${file}.csv`, { rows: statementRows });
  const reconciled = await run("reconcile", `${file}.csv`);
  const { only_in_log: _, ...counts } = JSON.parse(reconciled.stdout).counts;
  deepStrictEqual(counts, expected);
  reportRun(`\`reconcile\` of ${rows.toLocaleString("en-US")} rows`, reconciled);
  for (const ending of ["trace", "all", "csv"]) rmSync(`${file}.${ending}`);
}

export async function measureImport(rig: Rig, seed: number, megabytes: number): Promise<void> {
  const { workspace, api } = await rig.tenant("imported");
  await api.close();
  const file = join(rig.folder, "events.jsonl");
  const events = shopEvents(seed, megabytes * 1700);
  let count = 0;
  function* lines(): Generator<string> {
    for (let bytes = 0; bytes < megabytes * 1e6; count += 1000) {
      const text = take(events, 1000)
        .map((event) => `${JSON.stringify(event)}\n`)
        .join("");
      bytes += text.length;
      yield text;
    }
  }
  await pipeline(lines, createWriteStream(file));
  const imported = await rig.command("import", file, "--workspace", workspace.name);
  deepStrictEqual(JSON.parse(imported.stdout).accepted, count);
  reportRun(`\`import\` of ${megabytes} MB (${count.toLocaleString("en-US")} events)`, imported);
}
