import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { loadActions } from "@/lib/server/core/log/read";
import { blindSpots } from "@/lib/server/features/coverage/blind-spots";
import { toolCoverage } from "@/lib/server/features/coverage/coverage";
import { uncoverContact } from "@/sdk/src/redact/index";
import { actionRows, importContent, importSample, jsonLines, shop } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { genAiTool, request, span } from "../../support/spans";

await openTestInstall();

const INPUT = { payment_id: "pay_1", amount: 4800, currency: "USD" };
const spotsOf = async ({ operator }) => blindSpots(operator, await toolCoverage(operator));

async function called(calls, changes) {
  const team = await shop(changes);
  const spans = calls.map(([input, output], n) =>
    span(
      n + 1,
      genAiTool("refund", { ...(input && { "gen_ai.tool.call.arguments": input }), "gen_ai.tool.call.result": output }),
    ),
  );
  await importContent(team.operator, jsonLines([request(...spans)]));
  return team;
}

test("an entry that fits has no blind spot, though some calls failed or its amount is masked", async () => {
  const team = await shop({ fields: { "input.amount": "mask" } });
  await importSample(team, "story/anthropic.spans.jsonl");
  expect(await spotsOf(team)).toEqual([]);
});

test("each expression that finds nothing is named, with a path that would, which then fits", async () => {
  const call = [
    { body: { paymentId: "pay_1", amount_cents: 4800, currency: "usd" } },
    { payment_id: "pay_1", refund: { id: "re_1" } },
  ];
  const spots = await spotsOf(await called([call, call, [INPUT, { id: "re_2" }]]));
  expect(spots).toMatchObject([
    { tool: "refund", field: "target", calls: 2, of: 3, offer: { value: "input.body.paymentId", finds: "pay_1" } },
    {
      field: "amount",
      offer: { value: { minor: "input.body.amount_cents", currency: "input.body.currency" }, finds: "$48.00" },
    },
    { field: "reference", written: "output.id", offer: { value: "output.refund.id", finds: "re_1" } },
  ]);
  const mended = Object.fromEntries(spots.map(({ field, offer }) => [field, offer.value]));
  expect(await spotsOf(await called([call], mended))).toEqual([]);
});

test("an amount with a fraction is offered the major unit, and an echoed id is no reference", async () => {
  expect(await spotsOf(await called([[{ ...INPUT, amount: 48.5 }, { payment_id: "pay_1" }]]))).toMatchObject([
    { field: "amount", offer: { value: { major: "input.amount" }, finds: "$48.50" } },
    { field: "reference", offer: undefined },
  ]);
});

test("calls with no arguments are told apart from a wrong path", async () => {
  expect(await spotsOf(await called([[undefined, { id: "re_1" }]]))).toMatchObject([{ kind: "no_input", calls: 1 }]);
});

describe("arguments that cannot be opened", () => {
  const CUT = '{"note": "recovering from surgery", "signing_phrase": "blue-otter-lamp", "paym';
  const rowsOf = ({ workspace }) =>
    sql()`select body, sealed from details left join evidence using (workspace_id, seq)
      where workspace_id = ${workspace.id} and body like '%"input"%'`;

  test.each([CUT, '{"args": ["pay_1", "blue-otter-lamp"], "kwargs": {}}', '["pay_1", "blue-otter-lamp"]'])(
    "are removed if they may hold a credential, and Coverage says so: %s",
    async (input) => {
      const team = await called([[input, { id: "re_1" }]]);
      const [{ events }] = await loadActions(team.operator, [(await actionRows(team))[0].key]);
      const originals = await originalsOf(team.workspace, events);
      expect(JSON.stringify([events, [...originals.values()]])).toMatch(/^(?!.*(?:surgery|otter)).*removed credential/);
      expect(await spotsOf(team)).toMatchObject([{ kind: "unopened", hidden: true, calls: 1 }]);
    },
  );

  test("are masked and kept as evidence if a field is only masked, out of reach of the contact grant", async () => {
    const fields = { "input.note": "mask" };
    const team = await called([[CUT, { id: "re_1" }]], { fields });
    expect(await rowsOf(team)).toEqual([
      { body: expect.stringContaining('"input":"[masked'), sealed: expect.any(Buffer) },
    ]);
    expect(uncoverContact(CUT, "input", fields)).not.toContain("surgery");
  });
});
