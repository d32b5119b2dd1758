import { expect, test } from "vitest";
import { begin, finish, propose } from "@/lib/server/core/gate/index";
import { actionRows, importContent, jsonLines, shop } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { genAiTool, request, span } from "../../support/spans";

await openTestInstall();

const INPUT = { payment_id: "pay_1", amount: 4800, currency: "USD" };
const statesOf = async (team) => (await actionRows(team)).map(({ state }) => state);

const conversation = (content, name = "refund", input = INPUT) => ({
  messages: [
    { role: "assistant", tool_calls: [{ id: "1", function: { name, arguments: input } }] },
    { role: "tool", tool_call_id: "1", content },
  ],
});

test.each([
  [{}, "unknown"],
  [{ refusals: ["Refund window timed out"] }, "failed"],
])(
  "with %j, a refusal that sounds like a timeout is %s, from a span, a transcript and the gate",
  async (entry, state) => {
    const team = await shop(entry);
    const error = "Error: REFUND WINDOW TIMED OUT on 1 July";
    const caller = await team.key(["gate"]);
    await propose(caller, { action_id: "a", tool: "refund", input: INPUT });
    await begin(caller, "a", { attempt_id: "1", input: INPUT });
    await finish(caller, "a", "1", { result: "timeout_unknown", error });
    const failed = span(1, genAiTool("refund"), { status: { code: 2, message: error } });
    await importContent(
      team.operator,
      jsonLines([request(failed), conversation(error), conversation("Error: timed out")]),
    );
    expect((await statesOf(team)).sort()).toEqual([state, state, state, "unknown"]);
  },
);

test("a change whose status is `failed` has failed, but not a read of one, nor a call that sets it", async () => {
  const team = await shop();
  const output = '{"id":"re_1","status":"failed"}';
  const calls = [
    conversation(output),
    conversation(output, "get_order"),
    conversation(output, "refund", { status: "failed" }),
  ];
  await importContent(team.operator, jsonLines(calls));
  expect(await statesOf(team)).toEqual(["failed", "completed", "completed"]);
});

test("`error_when` has the last word on a status", async () => {
  const team = await shop({ error_when: "output.status == 'declined'" });
  await importContent(team.operator, jsonLines(["failed", "declined"].map((status) => conversation({ status }))));
  expect(await statesOf(team)).toEqual(["completed", "failed"]);
});
