import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

const { env } = await openTestInstall();

test("a node that freezes in the middle of a statement loses the workspace's lock", async () => {
  const team = await newWorkspace();
  const pool = postgres(env.DATABASE_URL);
  onTestFinished(() => pool.end({ timeout: 0 }));
  const frozen = await pool.reserve();
  await frozen`begin`;
  await frozen`set local idle_in_transaction_session_timeout = '1s'`;
  await frozen`select from log_heads where workspace_id = ${team.workspace.id} for no key update`;
  (await frozen`copy details from stdin`.writable()).on("error", () => {});

  const event = { event_type: "message.recorded", conversation_id: "c", role: "customer", text: "Hello" };
  expect(await recordEvents(team.operator, [event])).toMatchObject({ accepted: 1 });
});
