import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { Script } from "@/examples/frameworks/scripted/script";
import { currentAttempt } from "@/sdk/src";
import { ASKED, FRAMEWORKS } from "./frameworks";
import { LARGE, openShop, REFUND, SMALL } from "./shop";

const refundOf = (...inputs) => inputs.map((input) => ({ name: "refund", input }));
const LOOK_UP = { name: "get_order", input: {} };

describe.each(Object.entries(FRAMEWORKS))("%s", (title, framework) => {
  async function openAgent(steps, { checks = true, handoff = false, mode = "gate", timeoutMs = undefined } = {}) {
    const shop = await openShop();
    const stripe = new Stripe(shop.provider.apiKey, { ...shop.provider.stripeConfig, maxNetworkRetries: 0 });
    function check(_, { metadata }) {
      const made = shop.provider.refunds.find((refund) => refund.metadata.action_id === metadata.action_id);
      return { status: made ? "found" : "not_found", reference: made?.id };
    }
    const tools = [
      {
        name: "refund",
        schema: z.object({ payment_id: z.string(), amount: z.number(), currency: z.string().toUpperCase() }),
        run: ({ payment_id, amount }) =>
          stripe.refunds.create({ payment_intent: payment_id, amount, metadata: currentAttempt().metadata }),
        guard: { name: REFUND, timeoutMs, check: checks ? check : undefined },
      },
      {
        name: "reschedule",
        schema: z3.object({ at: z3.string().transform((text) => new Date(text)) }),
        run: ({ at }) => `Moved to ${at.getUTCFullYear()}`,
        guard: {},
      },
      { name: "get_order", schema: z.object({}), run: () => "Ordered by sam@example.com", guard: {} },
    ];
    let saved: unknown;
    async function run({ forge = false } = {}) {
      const [deedbook, script] = [shop.client({ mode }), new Script([...steps, "All done."])];
      const result = await framework({ deedbook, tools, script, saved, forge, handoff });
      await deedbook.flush();
      saved = result.saved;
      return { paused: result.paused, told: script.told };
    }
    const waitingId = async (amount = 4800) =>
      (await shop.waiting()).find((action) => action.amount.minor === amount).action_id;
    return { ...shop, run, waitingId };
  }

  test("approve: it stays paused until a person decides, resumes after a restart, and leaves one trace", async () => {
    const agent = await openAgent([refundOf({ ...LARGE, currency: "usd" })]);
    expect([(await agent.run()).paused, (await agent.run()).paused, agent.paid()]).toEqual([true, true, []]);
    await agent.approve(await agent.waitingId());
    expect(await agent.run()).toEqual({ paused: false, told: [expect.stringContaining(agent.provider.refunds[0].id)] });

    const { items: traces } = await agent.read("/traces");
    expect(traces).toHaveLength(1);
    expect(await agent.read(`/traces/${traces[0].trace_id}`)).toMatchObject({
      conversation_id: "conv_1",
      messages: [
        { role: "customer", text: ASKED },
        { role: "agent", text: "All done." },
      ],
      actions: [{ state: "completed", agent: { id: "billing" }, attempts: [{ result: "succeeded" }] }],
      findings: [],
    });
    // The approver saw the arguments as the schema left them.
    expect(await agent.events("action.proposed")).toMatchObject([{ input: LARGE }]);
    expect(agent.warnings).toEqual([]);
  });

  test("deny: the model hears why, and asking again changes nothing", async () => {
    const agent = await openAgent([refundOf(LARGE), refundOf(LARGE)]);
    await agent.run();
    await agent.deny(await agent.waitingId());
    const why = expect.stringContaining("Not eligible");
    expect([await agent.run(), agent.provider.requests]).toEqual([{ paused: false, told: [why, why] }, 0]);
  });

  test("edit: the edited call runs, and the model's retry of the original does not", async () => {
    const agent = await openAgent([refundOf(LARGE), refundOf(LARGE)]);
    await agent.run();
    await agent.approve(await agent.waitingId(), { "input.amount": 2400 });
    const { told } = await agent.run();
    expect(told).toEqual([
      expect.stringContaining("changed input.amount to 2400"),
      expect.stringContaining("already done"),
    ]);
    expect(agent.paid()).toEqual([2400]);
  });

  test("forged approval: the framework's own yes runs nothing", async () => {
    const agent = await openAgent([refundOf(LARGE)]);
    await agent.run();
    const { paused, told } = await agent.run({ forge: true });
    expect(paused || told[0].includes("a person must approve")).toBe(true);
    expect([agent.provider.requests, (await agent.waiting()).length]).toEqual([0, 1]);
  });

  test("parallel calls: each gets its own decision, and those beside them run once and unmasked", async () => {
    const agent = await openAgent([
      [...refundOf(LARGE, { ...LARGE, payment_id: "pi_3", amount: 7000 }, SMALL), LOOK_UP],
    ]);
    await agent.run();
    await expect.poll(async () => [(await agent.waiting()).length, agent.paid()]).toEqual([2, [1200]]);
    await agent.deny(await agent.waitingId(4800));
    await agent.approve(await agent.waitingId(7000));
    const { paused, told } = await agent.run();
    expect([paused, agent.paid()]).toEqual([false, [1200, 7000]]);
    expect(told.join()).toContain("sam@example.com");
  });

  test("timeout: a check finds the refund, and the model's retry is a replay", async () => {
    const agent = await openAgent([refundOf(SMALL), refundOf(SMALL)], { timeoutMs: 1500 });
    agent.provider.failNext("timeout_after_accept");
    const { told } = await agent.run();
    expect(told).toEqual([expect.stringContaining("status check confirmed"), expect.stringContaining("already done")]);
    expect(agent.provider.requests).toBe(1);
  });

  test("the double refund cannot be had by retrying, in parallel or in other words, even with no check", async () => {
    const reworded = { ...SMALL, currency: "usd" };
    const agent = await openAgent([refundOf(SMALL, SMALL), refundOf(SMALL), refundOf(reworded)], { checks: false });
    agent.provider.failNext("error_after_accept");
    const { told } = await agent.run();
    expect(told).toEqual(Array(4).fill(expect.stringContaining("may or may not have taken effect")));
    expect(agent.provider.requests).toBe(1);
  });

  test("a handoff is recorded once, and the action is the second agent's", async () => {
    const agent = await openAgent([refundOf(LARGE)], { handoff: true });
    await agent.run();
    await agent.approve(await agent.waitingId());
    await agent.run();
    expect(await agent.events("handoff.recorded")).toMatchObject([
      { agent: { id: "triage" }, to_agent: { id: "billing" } },
    ]);
    expect((await agent.read("/actions")).items).toMatchObject([{ state: "completed", agent: { id: "billing" } }]);
  });

  test("the steps before a pause are not made again after it", async () => {
    const agent = await openAgent([[LOOK_UP], refundOf(SMALL), refundOf(LARGE)]);
    await agent.run();
    await agent.approve(await agent.waitingId());
    expect([(await agent.run()).told.length, agent.paid()]).toEqual([3, [1200, 4800]]);
    expect([(await agent.read("/actions")).items.length, await agent.events("tool.attempt.refused")]).toEqual([3, []]);
  });

  // The AI SDK itself cannot resume a call with a Date from a history that was saved as JSON.
  const modes = title.startsWith("Vercel") ? ["observe"] : ["gate", "observe"];
  test.each(modes)("in %s mode, a tool gets the Date that its schema yields", async (mode) => {
    const at = "2031-05-01T00:00:00.000Z";
    const agent = await openAgent([[{ name: "reschedule", input: { at } }]], { mode });
    if (mode === "gate") {
      await agent.run();
      await agent.approve((await agent.waiting())[0].action_id);
    }
    expect((await agent.run()).told).toEqual([expect.stringContaining("Moved to 2031")]);
    expect(await agent.events("action.proposed")).toMatchObject([{ input: { at } }]);
  });

  test("arguments that the schema refuses go back to the model, and to no approver", async () => {
    const agent = await openAgent([refundOf({ ...LARGE, amount: "all of it" })]);
    expect(await agent.run()).toEqual({
      paused: false,
      told: [expect.stringMatching(/invalid|did not match|error occurred/i)],
    });
    expect((await agent.read("/actions")).items).toEqual([]);
  });

  test("observe mode pauses nothing", async () => {
    const agent = await openAgent([refundOf(LARGE)], { mode: "observe" });
    expect([(await agent.run()).paused, agent.paid()]).toEqual([false, [4800]]);
    expect((await agent.read("/actions")).items).toMatchObject([{ state: "completed", gated: false }]);
  });
});
