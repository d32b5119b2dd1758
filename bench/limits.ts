import { applyCatalogue } from "@/lib/server/features/catalogue";
import { operator } from "@/lib/server/platform/caller";
import type { ActionReply, ReportedEvent } from "@/sdk/src/contract";
import { cycle, REFUND, refundInput } from "./gate";
import { batchesOf, sendBatch, untilIndexed } from "./ingest";
import { millisecondsOf, percentile, report, secondsFor } from "./measure";
import type { Random } from "./random";
import type { Tenant } from "./rig";
import { CATALOGUE } from "./shop";

const IN_THE_BUCKET = 100_000;
const MONTH_S = 30 * 86_400;
const AGENT = { id: "billing", version: "9.0.0" };

/** The shop's refund under another name, so that the plain one can be measured beside it. */
const REMEMBERING = { tool: "payments", operation: "refund_order" };
const KIND = "order_refund";

const TOOLS = [
  ...CATALOGUE.tools,
  { tool: "customers", operation: "get", kind: "read", review_mode: "sample" },
  {
    ...CATALOGUE.tools[0],
    ...REMEMBERING,
    kind: KIND,
    facts: {
      order: { from: ["orders.get"], where: "output.id == input.order_id", max_age_s: 900 },
      customer: { from: ["customers.get"] },
    },
    rules: [
      { id: "look-first", when: "!has(facts.order) || !has(facts.customer)", then: "deny" },
      { id: "not-theirs", when: "facts.order.customer_id != facts.customer.id", then: "deny" },
      { id: "within-total", when: "input.amount <= facts.order.total", then: "allow" },
    ],
  },
];

/** With the default, the refund meets three limits, and all of the month's are in one bucket of the last. */
const LIMITS = [
  { id: "per-customer", kinds: [KIND], per: ["customer"], within_s: MONTH_S, max_amount: { USD: 1_000_000 } },
  { id: "per-release", kinds: [KIND], per: ["agent_version"], within_s: MONTH_S, max_count: 10 * IN_THE_BUCKET },
];

/** They reach back past the window, so that some leave it while the gate is measured. */
function* monthOfRefunds(random: Random): Generator<ReportedEvent> {
  const stepMs = (MONTH_S * 1000) / IN_THE_BUCKET;
  const start = Date.now() - MONTH_S * 1000;
  for (let count = 0; ; count++) {
    yield {
      event_type: "tool.attempt.finished",
      action_id: `act_${random.hex(16)}`,
      occurred_at: new Date(start + count * stepMs).toISOString(),
      ...{ ...REMEMBERING, agent: AGENT, customer_id: `cus_${random.int(50_000)}` },
      ...{ input: refundInput(random), result: "succeeded", decision: "approved" },
    };
  }
}

/** Both kinds of cycle follow the same two reads, which are not timed. */
async function afterReads(tenant: Tenant, random: Random, tool: object, calls: number[]): Promise<void> {
  const input = refundInput(random);
  const customer_id = `cus_${random.int(50_000)}`;
  const context = { conversation_id: `conv_${random.hex(16)}`, trace_id: random.hex(32), customer_id, agent: AGENT };
  const read = (tool: string, output: object) => ({
    ...{
      event_type: "tool.attempt.finished",
      action_id: `act_${random.hex(16)}`,
      occurred_at: new Date().toISOString(),
    },
    ...{ ...context, tool, operation: "get", input: { order_id: input.order_id }, result: "succeeded", output },
  });
  const events = [
    read("orders", { id: input.order_id, customer_id, total: 9000 }),
    read("customers", { id: customer_id }),
  ];
  await tenant.api.json("/api/v1/events", { events });
  await cycle(tenant, random, calls, { ...tool, ...context, input });
}

export async function measureLimits(tenant: Tenant, random: Random): Promise<void> {
  const admin = operator(tenant.workspace);
  await applyCatalogue(admin, { tools: TOOLS });
  await secondsFor(batchesOf(monthOfRefunds(random), IN_THE_BUCKET), 3, (body) => sendBatch(tenant, body));
  await untilIndexed(tenant);
  await applyCatalogue(admin, { tools: TOOLS, limits: LIMITS });

  const meanwhile: number[] = [];
  let counting = true;
  const first = { ...REMEMBERING, agent: AGENT, customer_id: "cus_0", input: refundInput(random) };
  const counted = millisecondsOf(() => tenant.api.json<ActionReply>("/api/v1/actions", first)).finally(() => {
    counting = false;
  });
  while (counting) await cycle(tenant, random, meanwhile);
  report("The first call under a new limit, which counts its bucket of 100,000", await counted, "ms");
  report("Other gate calls meanwhile, p99", percentile(meanwhile, 99), "ms");

  const [plain, limited]: [number[], number[]] = [[], []];
  for (let round = -200; round < 500; round++) {
    await afterReads(tenant, random, REFUND, round < 0 ? [] : plain);
    await afterReads(tenant, random, REMEMBERING, round < 0 ? [] : limited);
  }
  const [usual, remembering] = [percentile(plain, 50), percentile(limited, 50)];
  report("A plain gate call, p50", usual, "ms");
  report("A gate call with three limits and two facts, p50", remembering, "ms");
  report("The one over the other", remembering / usual, "times");
  await applyCatalogue(admin, CATALOGUE);
}
