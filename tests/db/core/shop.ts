import { sql } from "@/db/client";
import * as gate from "@/lib/server/core/gate";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { atTime } from "@/lib/server/platform/clock";
import { caseJson } from "../../support/cases";
import { newWorkspace } from "../../support/people";

export const SMALL = { payment_id: "pay_1", amount: 1500, currency: "USD" };
export const LARGE = { payment_id: "pay_1", amount: 4800, currency: "USD" };

export const later = (seconds, work) => atTime(Date.now() + seconds * 1000, work);
export const refusal = (promise) =>
  promise.then(
    () => "granted",
    (error) => error.code ?? error,
  );

export async function shop(changes = {}) {
  const team = await newWorkspace();
  const [refund, ...rest] = caseJson("tools.json").tools;
  const apply = (more) => applyCatalogue(team.operator, { tools: [{ ...refund, ...changes, ...more }, ...rest] });
  await apply({});
  const agent = await team.key(undefined, ["refunds:write"]);
  const approver = await team.person("approver");
  const propose = (input, fields = {}) =>
    gate.propose(agent, { tool: "payments", operation: "create_refund", input, ...fields });
  const begin = ({ action_id }, input, fields = {}) => gate.begin(agent, action_id, { input, ...fields });
  return {
    ...team,
    apply,
    agent,
    approver,
    propose,
    begin,
    get: ({ action_id }) => gate.getAction(agent, action_id),
    check: ({ action_id }, status, fields = {}) => gate.check(agent, action_id, { status, ...fields }),
    decide: ({ action_id, input_hash }, decision, fields = {}, by = approver) =>
      gate.decide(by, action_id, { decision, input_hash, reason: "Checked", ...fields }),
    async run(action, input, result, fields = {}) {
      const { attempt_id } = await begin(action, input);
      return gate.finish(agent, action.action_id, attempt_id, { result, ...fields });
    },
    findings: async () =>
      (await sql()`select kind from findings where workspace_id = ${team.workspace.id} and holds order by kind`).map(
        ({ kind }) => kind,
      ),
  };
}
