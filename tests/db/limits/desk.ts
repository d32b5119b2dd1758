import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { newWorkspace } from "../../support/people";

export { later, refusal } from "../core/shop";

const money = { target: "input.on", amount: { minor: "input.amount", currency: "input.currency" } };

const TOOLS = [
  { tool: "refund", kind: "refund", review_mode: "sample", ...money },
  { tool: "credit", kind: "credit", review_mode: "sample", ...money },
  { tool: "cancel", kind: "cancellation", review_mode: "sample", target: "input.on" },
  { tool: "look", kind: "read", review_mode: "sample" },
];

export const PER_CUSTOMER = {
  ...{ id: "per-customer", kinds: ["refund", "credit"], per: ["customer"], within_s: 2_592_000 },
  max_amount: { USD: 20_000 },
};
export const RUNAWAY = { id: "runaway", per: ["agent_version"], within_s: 600, max_count: 3, then: "pause" };

/** A workspace whose tools all run unasked, so that only its limits and pauses hold anything. */
export async function desk(limits = undefined, refundEntry = {}) {
  const team = await newWorkspace();
  const apply = (limits, more = refundEntry) =>
    applyCatalogue(team.operator, { tools: [{ ...TOOLS[0], ...more }, ...TOOLS.slice(1)], limits });
  await apply(limits);
  const [agent, approver] = [await team.key(), await team.person("approver")];
  let targets = 0;
  /** Each call has a target of its own, unless `on` names one. */
  const call = (amount, { on = `pay_${targets++}`, currency = "USD", ...fields } = {}) => ({
    ...{ tool: "refund", customer_id: "cus_1", agent: { id: "support", version: "1" } },
    ...{ input: { on, amount, currency }, ...fields },
  });
  async function propose(amount, fields) {
    const sent = call(amount, fields);
    return { ...(await gate.propose(agent, sent)), input: sent.input };
  }
  const begin = ({ action_id, input }) => gate.begin(agent, action_id, { input });
  async function run(action, result = "succeeded", fields = {}) {
    return gate.finish(agent, action.action_id, (await begin(action)).attempt_id, { result, ...fields });
  }
  return {
    ...team,
    ...{ apply, agent, approver, call, propose, begin, run },
    pay: async (amount, fields) => run(await propose(amount, fields)),
    get: ({ action_id }) => gate.getAction(agent, action_id),
    decide: ({ action_id, input_hash }, fields = {}, by = approver) =>
      gate.decide(by, action_id, { decision: "approved", input_hash, reason: "Checked", ...fields }),
    /** A call that succeeded this many seconds ago, as one event. */
    reported: (action_id, secondsAgo, amount, fields = {}) => ({
      ...{ event_type: "tool.attempt.finished", action_id, result: "succeeded" },
      ...{ occurred_at: new Date(Date.now() - secondsAgo * 1000).toISOString(), ...call(amount, fields) },
    }),
    record: (events) => recordEvents(agent, events),
    findings: async (kind = undefined) => (await listFindings(team.operator, { kind, status: "open" })).items,
  };
}
