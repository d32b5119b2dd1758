import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { logger } from "@/lib/server/platform/logger";
import { startJobs } from "@/lib/server/runtime/jobs/runner";
import { openTestInstall } from "../../support/install";
import { until } from "../../support/processes";

await openTestInstall();
await createWorkspace("second");

function startNode() {
  const runs = { shared: 0, local: 0 };
  const stop = startJobs({
    shared: { everyMs: 10, run: async () => runs.shared++ },
    local: { everyMs: 10, everyNode: true, run: async () => runs.local++ },
  });
  return { runs, stop };
}

test("one node runs the shared jobs, and another takes over when it stops", async () => {
  const first = startNode();
  await until("the first node to lead", () => first.runs.shared > 0);
  const second = startNode();
  await until("the second node's own job", () => second.runs.local > 10);
  expect(second.runs.shared).toBe(0);
  await first.stop();
  await until("the second node to take over", () => second.runs.shared > 0);
  await second.stop();
});

test("a job that fails in one workspace is logged, and goes on in the others", async () => {
  const logged = vi.spyOn(logger, "error").mockImplementation(() => {});
  const done = [];
  async function run({ workspace }) {
    if (workspace.name === "default") throw new Error("broken");
    done.push(workspace.name);
  }
  const stop = startJobs({ flaky: { everyMs: 10, run } });
  await until("two rounds", () => done.length >= 2);
  await stop();
  expect(logged).toHaveBeenCalledWith(expect.objectContaining({ job: "flaky", workspace: "default" }), "job failed");
});

test("stopping waits for work that a job left running", async () => {
  let ended = false;
  const settled = () => sleep(100).then(() => (ended = true));
  await startJobs({ sending: { everyMs: 10, run: async () => {}, settled } })();
  expect(ended).toBe(true);
});
