import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { SNIPPETS } from "@/components/connect/snippets";
import { scratchFolder } from "../../support/install";
import { api, openShop } from "./shop";

/** Pythons with the wheel installed, two of them beside a framework. .ci/python sets them. */
const PYTHONS = {
  plain: process.env.DEEDBOOK_TEST_PYTHON,
  langgraph: process.env.DEEDBOOK_TEST_PYTHON_LANGGRAPH,
  openai_agents: process.env.DEEDBOOK_TEST_PYTHON_OPENAI_AGENTS,
};
const NO_TELEMETRY = { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false", OPENAI_AGENTS_DISABLE_TRACING: "1" };

function python(which, shop, cwd, args) {
  const env = { ...NO_TELEMETRY, DEEDBOOK_URL: api.url, DEEDBOOK_KEY: shop.key, DEEDBOOK_SPOOL: shop.spoolDir };
  return promisify(execFile)(PYTHONS[which], args, { cwd, env: { ...env, DEEDBOOK_APPROVER: shop.approver.token } });
}

/** An agent whose every step is a new process, outside the checkout. `rounds` are the calls that its model makes. */
function agentOn(framework, shop, order) {
  const folder = scratchFolder();
  const paid = join(folder, "paid");
  return {
    paid: () => (existsSync(paid) ? readFileSync(paid, "utf8").trim().split("\n").map(Number).sort() : []),
    async run(step) {
      const args = [resolve(`sdk-python/tests/on_${framework}.py`), JSON.stringify({ ...order, do: step })];
      return JSON.parse((await python(framework, shop, folder, args)).stdout);
    },
  };
}

const refundOf = (amount) => ({ payment_id: `pi_${amount}`, amount });
const notice = (told) => JSON.parse(told).deedbook;

/** Denies 5000, cuts 6000 to 2500, and approves 7000. */
async function decideAll(shop) {
  expect(await shop.waiting()).toHaveLength(3);
  const proposals = await shop.events("action.proposed");
  const idOf = (amount) => proposals.find(({ input }) => input.amount === amount).action_id;
  await shop.deny(idOf(5000));
  await shop.approve(idOf(6000), { "input.amount": 2500 });
  await shop.approve(idOf(7000));
}

for (const framework of ["langgraph", "openai_agents"]) {
  describe.skipIf(!PYTHONS[framework])(framework, () => {
    test.each([false, true])(
      "denied, edited and approved each give their result in a new process (async: %s)",
      async (async) => {
        const shop = await openShop();
        const rounds = [[5000, 6000, 7000, 1000].map(refundOf), [5000, 6000].map(refundOf)];
        const agent = agentOn(framework, shop, { rounds, async });
        expect(await agent.run("start")).toMatchObject({ paused: true });
        expect(await agent.run("resume")).toMatchObject({ paused: true });
        expect(agent.paid()).toEqual([1000]);

        await decideAll(shop);
        const { paused, told } = await agent.run("resume");
        expect(paused).toBe(false);
        const [denied, edited, approved, , deniedAgain, editedAgain] = told;
        expect(notice(denied)).toMatchObject({ status: "denied", message: expect.stringContaining("Not eligible") });
        expect(notice(edited)).toMatchObject({ status: "done", output: "refunded 2500 of pi_6000" });
        expect(approved).toBe("refunded 7000 of pi_7000");
        expect(notice(deniedAgain).status).toBe("denied");
        expect(notice(editedAgain)).toMatchObject({ replayed: true, edits: { "input.amount": 2500 } });
        expect(agent.paid()).toEqual([1000, 2500, 7000]);
        expect(await shop.waiting()).toEqual([]);

        const { items } = await shop.read("/actions");
        expect(new Set(items.map(({ trace_id, agent }) => `${trace_id} ${agent.id}`))).toEqual(
          new Set([`${items[0].trace_id} billing`]),
        );
        const { messages } = await shop.read(`/traces/${items[0].trace_id}`);
        expect(messages.map(({ text }) => text)).toEqual(["Refund me, please.", "That is all."]);
        expect(await shop.events("handoff.recorded")).toHaveLength(framework === "openai_agents" ? 1 : 0);
      },
      120_000,
    );

    test("the framework's own yes runs nothing", async () => {
      const shop = await openShop();
      const agent = agentOn(framework, shop, { rounds: [[refundOf(5000)]] });
      await agent.run("start");
      await agent.run("forge");
      expect(agent.paid()).toEqual([]);
      expect(await shop.waiting()).toHaveLength(1);
    });
  });
}

test.skipIf(!PYTHONS.langgraph)("the Connect page's lines guard a LangGraph agent in a new workspace", async () => {
  const shop = await openShop({ tools: [] });
  const blocks = SNIPPETS.find(({ way }) => way === "python").blocks(api.url, shop.key);
  const snippet = blocks.find(({ code }) => code.includes("guard_tool")).code;
  expect(snippet.split("\n").length).toBeLessThan(10);
  const agent = agentOn("langgraph", shop, { rounds: [[5000, 6000, 7000].map(refundOf)], snippet });
  expect(await agent.run("start")).toMatchObject({ paused: true });
  await decideAll(shop);
  const { told } = await agent.run("resume");
  expect([notice(told[0]).status, notice(told[1]).edits, told[2]]).toEqual([
    "denied",
    { "input.amount": 2500 },
    "refunded 7000 of pi_7000",
  ]);
  expect(agent.paid()).toEqual([2500, 7000]);
});

test.skipIf(!PYTHONS.plain)("what only Python has: its types, threads, tasks and forks", async () => {
  const args = ["-m", "unittest", "discover", "-s", resolve("sdk-python/tests")];
  const { stderr } = await python("plain", await openShop(), scratchFolder(), args);
  expect(stderr).toMatch(/Ran [1-9]\d* tests.*\sOK\s*$/s);
});
