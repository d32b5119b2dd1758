import { setTimeout as sleep } from "node:timers/promises";
import { decide } from "@/lib/server/core/gate";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createToken } from "@/lib/server/features/access/credentials";
import { addUser } from "@/lib/server/features/access/members";
import { operator } from "@/lib/server/platform/caller";
import type { ActionReply, Grant, ReportedEvent } from "@/sdk/src/contract";
import { Deedbook } from "@/sdk/src/index";
import { batchesOf, sendBatch, untilIndexed } from "./ingest";
import { millisecondsOf, percentile, type Reference, report, secondsFor, timings } from "./measure";
import { measurePython } from "./python";
import type { Random } from "./random";
import type { Rig, Tenant } from "./rig";

export const REFUND = { tool: "payments", operation: "create_refund" };

export const refundInput = (random: Random, amount = 100 + random.int(1900)) => ({
  payment_id: `pay_${random.hex(20)}`,
  order_id: `W${random.int(9_000_000)}`,
  amount,
  currency: "USD",
});

/** Propose, begin and finish. How long each call took goes in `calls`. */
export async function cycle(
  { api }: Pick<Tenant, "api">,
  random: Random,
  calls: number[] = [],
  proposal: { input: object } = { input: refundInput(random) },
): Promise<void> {
  async function post<T>(path: string, body: object): Promise<T> {
    const began = performance.now();
    const reply = await api.json<T>(`/api/v1/actions${path}`, body);
    calls.push(performance.now() - began);
    return reply;
  }
  const { input } = proposal;
  const context = {
    conversation_id: `conv_${random.hex(16)}`,
    trace_id: random.hex(32),
    agent: { id: "billing", version: "3.2.0" },
  };
  const { action_id } = await post<ActionReply>("", { ...REFUND, ...context, ...proposal });
  const { attempt_id } = await post<Grant>(`/${action_id}/attempts`, { input });
  const output = { id: `re_${random.hex(24)}`, status: "succeeded" };
  const { state } = await post<ActionReply>(`/${action_id}/attempts/${attempt_id}/finish`, {
    result: "succeeded",
    output,
  });
  if (state !== "completed") throw new Error(`A cycle ended ${state}.`);
}

async function callsDuringFlood(
  tenant: Tenant,
  flooded: Tenant,
  random: Random,
  events: Iterator<ReportedEvent>,
): Promise<number[]> {
  const calls: number[] = [];
  let flooding = true;
  const flood = secondsFor(batchesOf(events, 30_000), 3, (body) => sendBatch(flooded, body)).finally(() => {
    flooding = false;
  });
  while (flooding) await cycle(tenant, random, calls);
  await flood;
  await untilIndexed(flooded);
  return calls;
}

/** From just before a decision is made, in another process, until the client that waits for it has its answer. */
async function decisionDelays({ api, workspace }: Tenant, random: Random): Promise<number[]> {
  const email = `${random.hex(8)}@example.com`;
  await addUser(operator(workspace), { email, roles: ["approver"] });
  const approver = await authenticate((await createToken(operator(workspace), { email })).token);
  const delays: number[] = [];
  while (delays.length < 20) {
    const { action_id, input_hash } = await api.json<ActionReply>("/api/v1/actions", {
      ...REFUND,
      input: refundInput(random, 4800),
    });
    const waiting = api.json<ActionReply>(`/api/v1/actions/${action_id}?wait=30`);
    await sleep(100 + random.int(250));
    delays.push(
      await millisecondsOf(() =>
        Promise.all([decide(approver, action_id, { decision: "approved", input_hash }), waiting]),
      ),
    );
  }
  return delays;
}

export async function measureGate(
  rig: Rig,
  [tenant, other]: [Tenant, Tenant],
  random: Random,
  events: Iterator<ReportedEvent>,
  bare: Reference,
): Promise<void> {
  const cycles = (count: number): Promise<number> =>
    secondsFor(Array(count).fill(tenant), 32, (one: Tenant) => cycle(one, random));
  await cycles(1500);
  report("Propose-begin-finish cycles, 32 clients", 6000 / (await cycles(6000)), "a second");
  await untilIndexed(tenant);

  const calls: number[] = [];
  await timings(500, () => cycle(tenant, random, calls), 0);
  report("One gate call, one client, p50", percentile(calls, 50), "ms", bare);

  report(
    "A waiting client learns of a decision made on another node, at worst",
    Math.max(...(await decisionDelays(tenant, random))),
    "ms",
  );

  const client = new Deedbook({ url: rig.url, key: tenant.key });
  const refund = client.guard(REFUND, async () => ({ id: `re_${random.hex(24)}` }));
  async function guarded(): Promise<void> {
    const { status } = await refund(refundInput(random));
    if (status !== "done") throw new Error(`A guarded call ended ${status}.`);
  }
  const guardedMs = percentile(await timings(300, guarded, 100), 50);
  report("A guarded call through the SDK (three gate calls), p50", guardedMs, "ms");
  await measurePython(rig, tenant, { name: "TypeScript", value: guardedMs });

  report("Gate p99 during a bulk load", percentile(await callsDuringFlood(tenant, tenant, random, events), 99), "ms");
  report(
    "Gate p99 while another workspace is flooded",
    percentile(await callsDuringFlood(tenant, other, random, events), 99),
    "ms",
  );
}
