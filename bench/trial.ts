import { deepStrictEqual } from "node:assert";
import type { Trial } from "@/lib/domain/trial/report";
import { createToken } from "@/lib/server/features/access/credentials";
import { addUser } from "@/lib/server/features/access/members";
import { operator } from "@/lib/server/platform/caller";
import { asOwner } from "@/lib/server/runtime/install";
import type { ReportedEvent } from "@/sdk/src/contract";
import { Client } from "./client";
import { REFUND, refundInput } from "./gate";
import { batchesOf, sendBatch, untilIndexed } from "./ingest";
import { memoryOf, millisecondsOf, percentile, report, secondsFor, timings } from "./measure";
import type { Random } from "./random";
import type { Rig } from "./rig";

const ACTIONS = 100_000;
const EVENTS_AN_ACTION = 4;
const MONTH_MS = 30 * 86_400_000;

const ORDERS = { tool: "orders", operation: "get" };

/** A fact, five rules, one of which compares masked values, and three limits with the default. */
const DRAFT = {
  tools: [
    { ...ORDERS, kind: "read", review_mode: "sample", target: "input.order_id" },
    {
      ...REFUND,
      kind: "refund",
      review_mode: "pre_approval",
      target: "input.payment_id",
      amount: { minor: "input.amount", currency: "input.currency" },
      facts: { order: { from: ["orders.get"], where: "output.id == input.order_id", max_age_s: 900 } },
      rules: [
        { id: "look-first", when: "!has(facts.order)", then: "deny" },
        { id: "not-theirs", when: "facts.order.email != input.notify", then: "deny" },
        { id: "at-night", when: "now.getHours('Europe/Berlin') < 6", then: "require_approval", shadow: true },
        { id: "not-delivered", when: "facts.order.status != 'delivered'", then: "deny" },
        { id: "within-total", when: "input.amount <= facts.order.total", then: "allow" },
      ],
    },
  ],
  limits: [
    { id: "per-customer", per: ["customer"], within_s: 2_592_000, max_amount: { USD: 20_000 } },
    { id: "runaway", per: ["agent_version"], within_s: 600, max_count: 100, then: "pause" },
  ],
};

/** Each conversation reads an order and refunds it, with all the events that the gate would leave. One in ten is not delivered. */
function* month(random: Random): Generator<ReportedEvent> {
  const start = Date.now() - MONTH_MS;
  for (let visit = 0; visit < ACTIONS / 2; visit++) {
    const input = { ...refundInput(random), notify: `${random.hex(8)}@example.com` };
    const order = {
      id: input.order_id,
      status: visit % 10 === 0 ? "packed" : "delivered",
      total: 5000,
      email: input.notify,
    };
    const ids = {
      conversation_id: `conv_${visit}`,
      trace_id: random.hex(32),
      customer_id: `cus_${random.int(20_000)}`,
    };
    let time = start + (visit * MONTH_MS * 2) / ACTIONS;
    for (const [call, output] of [
      [{ ...ORDERS, input: { order_id: order.id } }, order],
      [{ ...REFUND, input }, { id: `re_${random.hex(24)}` }],
    ] as const) {
      const common = { ...ids, action_id: `act_${random.hex(24)}`, tool: call.tool, operation: call.operation };
      const steps = [
        { event_type: "action.proposed", input: call.input, agent: { id: "billing", version: "3.2.0" } },
        { event_type: "policy.decided", decision: "approved" },
        { event_type: "tool.attempt.started", attempt_id: "1" },
        { event_type: "tool.attempt.finished", attempt_id: "1", result: "succeeded", output },
      ] as const;
      for (const step of steps) yield { ...common, ...step, occurred_at: new Date(++time).toISOString() };
    }
  }
}

export async function measureTrial(rig: Rig, random: Random): Promise<void> {
  const tenant = await rig.tenant("tried");
  await secondsFor(batchesOf(month(random), ACTIONS * EVENTS_AN_ACTION), 3, (body) => sendBatch(tenant, body));
  await untilIndexed(tenant);
  await asOwner((owner) => owner`vacuum analyze`);
  const email = "admin@example.com";
  await addUser(operator(tenant.workspace), { email, roles: ["admin"] });
  const { token } = await createToken(operator(tenant.workspace), { email });
  const admin = new Client(rig.url, { authorization: `Bearer ${token}` });

  const to = new Date().toISOString();
  async function trial(): Promise<void> {
    const { actions, denied, not_judged, lines } = await admin.json<Trial>("/api/v1/catalogue/trials", {
      catalogue: DRAFT,
      to,
    });
    const failed = lines.reduce((sum, line) => sum + line.failed, 0);
    deepStrictEqual([actions, denied, not_judged, failed], [ACTIONS / 2, ACTIONS / 20, 0, 0]);
  }
  report("A trial of a month's 100,000 actions", (await millisecondsOf(trial)) / 1000, "s");

  const propose = () => tenant.api.json("/api/v1/actions", { ...REFUND, input: refundInput(random) });
  const idle = await timings(500, propose, 200);
  const during: number[] = [];
  let isRunning = true;
  const running = trial().finally(() => {
    isRunning = false;
  });
  while (isRunning) during.push(await millisecondsOf(propose));
  await running;
  for (const p of [50, 99, 100]) {
    const reference = { name: "with no trial", value: percentile(idle, p) };
    report(`A proposal during it, ${p === 100 ? "at worst" : `p${p}`}`, percentile(during, p), "ms", reference);
  }
  report("Memory of the server after it", memoryOf(rig.server?.pid, "VmRSS"), "MB");
  await Promise.all([admin.close(), tenant.api.close()]);
}
