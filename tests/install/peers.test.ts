import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/lib/package-root";
import { pack, projectWith, succeed } from "./projects";

const sdk = () => pack(join(packageRoot, "sdk"));

/** The manual's table of versions. */
const PEERS = {
  oldest: [
    "ai@6.0.0",
    "stripe@8.222.0",
    "@openai/agents@0.3.0",
    "@langchain/core@0.3.80",
    "@langchain/langgraph@0.4.10",
    "zod@3",
  ],
  newest: [
    "ai@7.1.24",
    "stripe@23.4.0",
    "@openai/agents@0.20.0",
    "@langchain/core@1.5.7",
    "@langchain/langgraph@1.8.2",
    "zod@4",
  ],
};

const MANUAL = `
import { generateText, type LanguageModel, type ModelMessage, streamText, tool } from "ai";
import { guardStripeRefund } from "deedbook-sdk/stripe";
import { decisions, guardTurn, newMessages } from "deedbook-sdk/vercel-ai";
import type Stripe from "stripe";
import { z } from "zod";

export async function answer(model: LanguageModel, messages: ModelMessage[], stripe: Stripe) {
  await guardStripeRefund(stripe)({ payment_intent: "pi_123", amount: 4800 });
  const refund = tool({ inputSchema: z.object({ amount: z.number() }), execute: async ({ amount }) => amount });
  const turn = { context: { conversation_id: "conv_1" }, messages, tools: { refund } };
  messages.push(...(await newMessages(await generateText({ model, ...guardTurn(turn) }))));
  messages.push(...(await newMessages(streamText({ model, ...guardTurn(turn) }))));
  const decided = await decisions(turn);
  if (decided) messages.push(decided);
}`;

test.each(Object.entries(PEERS))("the adapters' and Stripe's suites pass with the %s peers", async (_, peers) => {
  const cwd = await projectWith(await sdk(), "@types/node@20", ...peers);
  writeFileSync(join(cwd, "manual.mts"), MANUAL);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  await succeed([join(packageRoot, "node_modules/.bin/tsc"), ...flags, "manual.mts"], {}, { cwd });

  const suites = ["tests/db/sdk/adapters.test.ts", "tests/db/sdk/stripe.test.ts"];
  await succeed([join(packageRoot, "node_modules/.bin/vitest"), "run", ...suites], { DEEDBOOK_TEST_PEERS: cwd });
});

test("the SDK installs beside versions that its adapters do not support", async () => {
  const cwd = await projectWith(await sdk(), "ai@5", "stripe@7");
  const script = 'console.log(typeof require("deedbook-sdk").guard)';
  expect(await succeed([process.execPath, "-e", script], {}, { cwd })).toBe("function\n");
});
