import { commaList, defineCommand, UsageError } from "../command";
import type { DrillResult } from "../drills/run";

function describe({ number, title, passed, problem, refunds, url }: DrillResult): string {
  const heading = `${passed ? "pass" : "FAIL"} ${String(number).padStart(2)}  ${title} (refunds made: ${refunds})`;
  return [heading, problem, url].filter(Boolean).join("\n         ");
}

export const commands = [
  defineCommand({
    name: "drill",
    summary: "Run the release drills through the SDK, against a fake payment provider, in a workspace of their own.",
    options: { only: { value: "N,N", help: "run these drills alone" } },
    async run({ options, caller, progress }) {
      const { DRILLS, runDrills } = await import("../drills/run");
      const numbers = commaList(options.only).map(Number);
      if (numbers.some((number) => !DRILLS[number - 1]))
        throw new UsageError(`--only takes numbers from 1 to ${DRILLS.length}.`);
      const { workspace, drills } = await runDrills(await caller(), numbers, progress);
      const passed = drills.filter((drill) => drill.passed).length;
      const summary = `${passed} of ${drills.length} drills passed. Their traces are in the workspace ${workspace}.`;
      return {
        json: { workspace, passed, failed: drills.length - passed, drills },
        text: `${drills.map(describe).join("\n")}\n\n${summary}`,
        failed: passed < drills.length,
      };
    },
  }),
  defineCommand({
    name: "drill worker",
    summary: "The worker that a drill starts and sees killed. Of no use by hand.",
    async run() {
      await (await import("../drills/worker")).workAndDie();
      return undefined;
    },
  }),
];
