import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { start, until } from "../../support/processes";
import { api, openShop } from "./shop";

const { tools } = JSON.parse(readFileSync("examples/tools.json", "utf8"));

async function runExample(path, ...args) {
  const shop = await openShop({ tools });
  const env = {
    DEEDBOOK_URL: api.url,
    DEEDBOOK_KEY: shop.key,
    DEEDBOOK_SPOOL: shop.spoolDir,
    LANGSMITH_TRACING: "false",
  };
  return { shop, done: start([process.execPath, "--import", "tsx", `examples/${path}.ts`, ...args], env).done };
}

const ONE_REFUND = { code: 0, stderr: "", stdout: expect.stringContaining("Refunds in the provider's books: 1\n") };

test.each(["refund-agent/agent", "frameworks/vercel-ai", "frameworks/langgraph", "frameworks/openai-agents"])(
  "%s waits for its approval, refunds once and records both messages",
  async (path) => {
    const { shop, done } = await runExample(path, "48");
    await shop.approve((await until("the request", async () => (await shop.waiting())[0])).action_id);
    expect(await done).toMatchObject(ONE_REFUND);
    expect((await shop.events("message.recorded")).map(({ role }) => role)).toEqual(["customer", "agent"]);
  },
);

test("the MCP example refunds once", async () => {
  expect(await (await runExample("mcp/client")).done).toMatchObject(ONE_REFUND);
});
