import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { revokeCredential } from "@/lib/server/features/access/credentials";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { SMALL, shop } from "../core/shop";

await openTestInstall();
const api = await startApi();

const proposal = { tool: "payments", operation: "create_refund", input: SMALL };

test.each([
  ["a proposal", "", proposal],
  ["a repeated proposal", "", { ...proposal, action_id: "a" }],
  ["a begin", "/a/attempts", { input: SMALL }],
  ["a finish", "/a/attempts/1/finish", { result: "succeeded" }],
  ["a check", "/a/checks", { status: "found" }],
  ["a receipt", "/a/receipt", {}],
  ["an invalid body", "", {}],
  ["an unknown action", "/b/attempts", { input: SMALL }],
  ["a decision", "/a/decision", {}],
])("%s from a key that the gate knew gets only 401 once it is revoked", async (_, path, body) => {
  const { agent, operator, workspace } = await shop();
  expect((await api.post(agent.token, "/actions", { ...proposal, action_id: "a" })).status).toBe(200);
  await revokeCredential(operator, "key", agent.id);
  const size = () => sql()`select size from log_heads where workspace_id = ${workspace.id}`;
  const before = await size();

  const reply = await api.post(agent.token, `/actions${path}`, body);
  expect([reply.status, Object.keys(reply.body.error)]).toEqual([401, ["code", "message"]]);
  expect(await size()).toEqual(before);
});

test("a revoked key does not fail the calls that share its commit", async () => {
  const { agent, key, operator } = await shop();
  const other = await key(undefined, ["refunds:write"]);
  await revokeCredential(operator, "key", agent.id);
  const replies = await Promise.all(
    [other, agent, other, agent, other].map(({ token }) => api.post(token, "/actions", proposal)),
  );
  expect(replies.map(({ status }) => status)).toEqual([200, 401, 200, 401, 200]);
});
