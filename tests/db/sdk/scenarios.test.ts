import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, describe, expect, test } from "vitest";
import { CANCEL, CATALOGUE, GET_ORDER } from "@/cli/drills/catalogue";
import scenarios from "../../scenarios/scenarios.json";
import { until } from "../../support/server";
import { api, openShop, REFUND } from "./shop";
import { openStage } from "./stage";

/** A Python with the wheel installed. .ci/python sets it. */
const python = process.env.DEEDBOOK_TEST_PYTHON;
const CLIENTS = {
  TypeScript: [process.execPath, "--import", "tsx", "tests/scenarios/worker.ts"],
  ...(python && {
    Python: [python, "sdk-python/tests/worker.py"],
    "async Python": [python, "sdk-python/tests/worker.py", "async"],
  }),
};
const NAMES = { refund: REFUND, get_order: GET_ORDER, cancel: CANCEL };

function startWorker([program, ...args]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    kill: () => child.kill("SIGKILL"),
    async send(command) {
      child.stdin.write(`${JSON.stringify(command)}\n`);
      const { value } = await lines.next();
      return value ? JSON.parse(value) : { crashed: true };
    },
  };
}

describe.each(Object.entries(CLIENTS))("%s", (_, command) => {
  let worker: ReturnType<typeof startWorker> | undefined;
  afterAll(() => void worker?.kill());

  test.each(Object.entries(scenarios))("%s", async (_, steps) => {
    const [shop, stage] = [await openShop({ tools: CATALOGUE.tools }), await openStage()];
    const actionIds = [];

    async function open(settings = {}) {
      worker ??= startWorker(command);
      const open = { url: stage.url, destination: stage.url, key: shop.key, spool: shop.spoolDir, ...settings };
      expect(await worker.send({ open })).toEqual({});
    }
    function restart(settings = {}) {
      worker.kill();
      worker = undefined;
      return open(settings);
    }
    async function decide({ decide, edits }) {
      const { action_id } = await until("a request", async () => (await shop.waiting())[0]);
      await (decide === "approved" ? shop.approve(action_id, edits) : shop.deny(action_id));
    }

    const STEPS = {
      async call({ call, input, options = {}, resume, ...step }) {
        const fields = { conversation_id: "conv_1", trace_id: "tr_1", ...step.with };
        const answer = await worker.send({ name: NAMES[call], input, options, fields, resume: resume && actionIds[0] });
        if (answer.crashed) await restart();
        if (step.crashes || step.throws)
          return expect(answer).toMatchObject(step.crashes ? { crashed: true } : { throws: step.throws });
        expect(answer, JSON.stringify(answer)).toMatchObject({ outcome: step.outcome });
        expect(answer.outcome.message).toContain(step.says ?? "");
        actionIds.push(answer.outcome.action_id);
      },
      decide: (step) => (step.once_asked ? void decide(step) : decide(step)),
      limits: ({ limits }) => shop.apply(CATALOGUE.tools, { limits }),
      async pause({ pause }) {
        const { token } = shop.approver;
        if (pause) return expect(await api.post(token, "/pauses", { reason: pause })).toMatchObject({ status: 200 });
        for (const { id } of (await api.get(token, "/pauses")).body.items)
          await api.call(token, "DELETE", `/pauses/${id}`);
      },
      destination: ({ destination }) => stage.behaviours.push(...destination),
      network: ({ network }) => Object.assign(stage, { network }),
      restart: (step) => restart(step.restart),
      flush: async () => expect(await worker.send({ flush: true })).toEqual({}),
      paid: ({ paid }) => expect(stage.refunds.map(({ amount }) => amount)).toEqual(paid),
      keys: ({ keys }) => expect(stage.keys.size).toBe(keys),
      state: async ({ state }) => expect((await shop.read(`/actions/${actionIds.at(-1)}`)).state).toBe(state),
      actions: ({ actions }) =>
        expect.poll(async () => (await shop.read("/actions")).items.length, { timeout: 10_000 }).toBe(actions),
      hidden({ hidden, sent = [] }) {
        const spooled = readdirSync(shop.spoolDir).map((name) => readFileSync(join(shop.spoolDir, name), "utf8"));
        const all = [...spooled, ...stage.sent].join();
        expect(all).toContain("tr_1");
        expect(hidden.filter((secret) => all.includes(secret))).toEqual([]);
        for (const plain of sent) expect(stage.sent.join()).toContain(plain);
      },
    };
    await open();
    for (const step of steps) await STEPS[Object.keys(step)[0]](step);
  });
});
