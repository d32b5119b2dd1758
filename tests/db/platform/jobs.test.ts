import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { change } from "@/lib/server/core/write/change";
import { operator } from "@/lib/server/platform/caller";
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

test("idle workspaces get a few turns a round however many there are, and one that changes or has work due gets its own", async () => {
  const idle = [];
  for (let n = 0; n < 30; n++) idle.push(await createWorkspace(`idle-${n}`));
  let [rounds, due] = [[], []];
  const stop = startJobs({
    counted: {
      everyMs: 5,
      due: async () => rounds.push([]) && due,
      run: async ({ workspace }) => rounds.at(-1).push(workspace.name),
    },
  });
  await until("many rounds", () => rounds.length > 40);
  expect(rounds[0]).toHaveLength(32);
  expect(rounds.slice(1, 33).map(({ length }) => length)).toEqual(Array(32).fill(1));
  expect(new Set(rounds.slice(1, 33).flat()).size).toBe(32);

  due = [{ workspaceId: idle[7].id }];
  await change(operator(idle[3]), (book) => book.settingsChanged());
  const from = rounds.length;
  await until("three more rounds", () => rounds.length > from + 3);
  await stop();
  expect(rounds.slice(from, from + 3).every((round) => round.includes("idle-7"))).toBe(true);
  expect(rounds.slice(from - 2, from + 2).flat()).toContain("idle-3");
});
