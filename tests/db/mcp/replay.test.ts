import { expect, test } from "vitest";
import { storedResult } from "@/cli/mcp/answers";
import { openShop, SMALL } from "../sdk/shop";
import { ENTRY, openSession, REVISIONS, said } from "./rig";

test.each(REVISIONS)(
  "%s: a replay passes the client's output schema, though the log masks its result",
  async (revision) => {
    const shop = await openShop({ tools: [ENTRY] });
    const request = { _meta: { "deedbook/trace_id": "tr_1" } };
    const { refund, books, paid } = await openSession(shop, { revision });
    const first = await refund(SMALL, request);
    expect((await refund(SMALL, request)).structuredContent).toEqual(first.structuredContent);

    const restarted = await openSession(shop, { revision, books });
    const stored = await restarted.refund(SMALL, request);
    expect(stored._meta["deedbook/outcome"]).toMatchObject({ status: "done", replayed: true });
    expect([said(stored), paid()]).toEqual([expect.stringMatching(/^The call succeeded.*"re_1"/s), [1200]]);
    expect(said(stored)).not.toContain("ada@example.com");
  },
);

test("a stored result gets back the wrapper that its schema wants", () => {
  const fits = (value) => typeof value.result === "string";
  expect(storedResult({ id: "re_1" }, fits).structuredContent).toEqual({ result: '{"id":"re_1"}' });
});

test.each(["conversation_id", "customer_id"])(
  "a call with another %s is never answered with this one's result",
  async (name) => {
    const shop = await openShop({ tools: [ENTRY] });
    const { refund } = await openSession(shop);
    await refund(SMALL, { _meta: { [`deedbook/${name}`]: "ada" } });
    expect(said(await refund(SMALL, { _meta: { [`deedbook/${name}`]: "bob" } }))).toContain("a person must approve");
  },
);
