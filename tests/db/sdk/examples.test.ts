import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { start, until } from "../../support/processes";
import { api, openShop } from "./shop";

async function runExample(path, ...args) {
  const file = path.startsWith("it-helpdesk") ? "it-helpdesk/tools.json" : "tools.json";
  const shop = await openShop({ tools: JSON.parse(readFileSync(`examples/${file}`, "utf8")).tools });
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

test("the help desk does only what the record bears out", async () => {
  const { done } = await runExample("it-helpdesk/agent");
  const { stdout } = await done;
  expect(stdout.match(/^ {2}\w+/gm).map((word) => word.trim())).toEqual(["denied", "denied", "done", "denied", "done"]);
  expect(stdout).toContain("What was done: a reset link sent to kim@example.org; access to wiki\n");
});
