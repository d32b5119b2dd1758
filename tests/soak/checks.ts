import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../support/processes";
import { BATCH, CREDITS_A_CUSTOMER, call, type Load, refund } from "./load";
import type { Rig } from "./rig";

/** Holds the log to all that the clients were told. */
export async function checkLog(rig: Rig, load: Load) {
  assert.deepEqual(load.surprises, [], "answers that no fault excuses");

  const messages = await rig.primary.query(`
    select split_part(id, '/', 1) as batch, count(*)::int as stored, count(distinct id)::int as different
    from (select body::json ->> 'event_id' as id from events join details using (workspace_id, seq)
          where event_type = 'message.recorded') messages
    group by batch`);
  const whole = new Set(
    messages.filter((row) => row.stored === BATCH && row.different === BATCH).map((row) => row.batch),
  );
  assert.deepEqual(
    load.batches.filter((batch) => !whole.has(batch)),
    [],
    "batches not stored exactly once",
  );

  const rows = await rig.primary.query(`
    select a.action_id, a.state, a.refs,
      count(*) filter (where event_type = 'action.proposed')::int as proposals,
      count(*) filter (where event_type = 'tool.attempt.started')::int as grants,
      count(*) filter (where event_type = 'tool.attempt.finished')::int as finishes
    from actions a join events e on e.workspace_id = a.workspace_id and e.action_key = a.key group by 1, 2, 3`);
  const stored = new Map(rows.map(({ action_id, ...facts }) => [action_id, facts]));
  for (const [id, { granted, finished }] of load.actions) {
    assert.equal(granted.length, 1, `grants of ${id}`);
    assert.ok(finished, `the finish of ${id}`);
    const once = { state: "completed", refs: [`rf_${granted[0]}`], proposals: 1, grants: 1, finishes: 1 };
    assert.deepEqual(stored.get(id), once, `the log of ${id}`);
  }

  const started = await rig.primary.query(`
    select customer_id, sum(attempts)::int as grants from actions where kind = 'credit' group by 1`);
  const logged = new Map(started.map(({ customer_id, grants }) => [customer_id, grants]));
  assert.ok(load.credits.size > 0, "some workers raced for a limit");
  for (const [customer, granted] of load.credits) {
    assert.deepEqual(
      [granted, logged.get(customer)],
      [CREDITS_A_CUSTOMER, CREDITS_A_CUSTOMER],
      `credits of ${customer}`,
    );
  }

  // Each node holds the log to its own copies of the checkpoints.
  for (const node of rig.nodes) await rig.command(["verify"], node);
}

/** With more reads at once than there are connections, each still gets its own answer. */
export async function checkCrowd(rig: Rig, key: string, load: Load) {
  const ids = [...load.actions.keys()].slice(0, 300);
  for (const node of rig.nodes) {
    const replies = await Promise.all(ids.map((id) => call(node, key, `/actions/${id}`)));
    assert.deepEqual(
      replies.map(({ body }) => body.action_id ?? body),
      ids,
    );
  }
}

/** A client that waits on one node hears of a decision made on another, and some node still runs the jobs. */
export async function checkAcrossNodes(rig: Rig, key: string) {
  const [here, there] = [rig.nodes[0], rig.nodes.at(-1)];
  await rig.command(["user", "add", "approver@example.com", "--role", "approver"]);
  const { token } = await rig.command(["token", "create", "approver@example.com"]);
  const request = refund(randomUUID(), 4800);
  const path = `/actions/${request.action_id}`;
  const { body: proposed } = await call(here, key, "/actions", request);
  assert.equal(proposed.state, "awaiting_approval");

  const waiting = call(here, key, `${path}?wait=30`);
  await sleep(500);
  const decision = await call(there, token, `${path}/decision`, {
    decision: "approved",
    input_hash: proposed.input_hash,
  });
  assert.equal(decision.status, 200);
  const decidedAt = Date.now();
  assert.equal((await waiting).body.state, "approved");
  const heardAfterMs = Date.now() - decidedAt;
  assert.ok(heardAfterMs < 20_000, "the waiting client was woken, and did not just time out");

  const grant = await call(there, key, `${path}/attempts`, { input: request.input, timeout_ms: 1000 });
  assert.equal(grant.status, 200, JSON.stringify(grant.body));
  await until("the deadlines job to notice the lapsed lease", async () => {
    const [row] = await rig.primary.query(`select state from actions where action_id = '${request.action_id}'`);
    return row.state === "unknown";
  });
  return heardAfterMs;
}
