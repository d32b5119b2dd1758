import { beforeEach, vi } from "vitest";
import { sql } from "@/db/client";
import { decide, propose } from "@/lib/server/core/gate";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { addDestination } from "@/lib/server/features/notifications/destinations";
import { notify } from "@/lib/server/features/notifications/notify";
import { caseJson } from "../../support/cases";
import { newWorkspace } from "../../support/people";
import { startReceiver } from "../../support/receivers";

beforeEach(() => {
  vi.stubEnv("DEEDBOOK_ALLOW_PRIVATE", "127.0.0.1");
});

export const typesOf = ({ requests }) => requests.map(({ body }) => body.type);

/** A workspace whose refunds need approval, on the given terms. */
export async function shop(approval = {}) {
  const team = await newWorkspace();
  const [refund, ...rest] = caseJson("tools.json").tools;
  await applyCatalogue(team.operator, {
    tools: [{ ...refund, approval: { ...refund.approval, ...approval } }, ...rest],
  });
  const agent = await team.key(undefined, ["refunds:write"]);
  let count = 0;

  const start = () => notify(team.operator, new AbortController().signal);
  const round = async () => (await start()).sent;
  const add = (given) => addDestination(team.operator, { name: "Ops", region: "eu", topics: ["approvals"], ...given });

  return {
    ...team,
    agent,
    add,
    start,
    round,
    ask(more = {}) {
      const input = {
        payment_id: `pay_${++count}`,
        amount: 4800,
        currency: "USD",
        email: "mia@example.com",
        order_id: "10492",
      };
      const ids = { action_id: `act_${count}`, conversation_id: `conv_${count}`, customer_id: `cus_${count}` };
      return propose(agent, { tool: "payments", operation: "create_refund", input, ...ids, ...more });
    },
    answer: (approver, { action_id, input_hash }, decision = "approved") =>
      decide(approver, action_id, { decision, input_hash, reason: "Checked the order" }),
    async receiver(given = {}) {
      const receiver = await startReceiver();
      return { ...receiver, ...(await add({ channel: "webhook", url: receiver.url, ...given })) };
    },
    /** Runs a round as if every wait had passed. */
    async later() {
      await sql()`update deliveries set due_at = now() where workspace_id = ${team.workspace.id}`;
      await sql()`update destinations set findings_checked_at = null, paused_until = null where workspace_id = ${team.workspace.id}`;
      await round();
    },
    deliveries: () =>
      sql()`select * from deliveries where workspace_id = ${team.workspace.id} order by created_at, seq`,
  };
}
