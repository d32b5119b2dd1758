import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { cardOf } from "@/lib/server/features/approvals/card";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listPauses, pause, resume } from "@/lib/server/features/pauses/pauses";
import { openTestInstall } from "../../support/install";
import { runCli, startApi } from "../../support/server";
import { desk, later, RUNAWAY, refusal } from "./desk";

const { env } = await openTestInstall();
const api = await startApi();
const reason = "It cancels the wrong bookings";

test("a pause holds what it matches, loses no work, and lets reads and finishes through", async () => {
  const { propose, begin, get, approver, agent, findings } = await desk();
  const [approved, running] = [await propose(1), await propose(2)];
  const { attempt_id } = await begin(running);
  const { body: paused } = await api.post(approver.token, "/pauses", { agent: "support", agent_version: "1", reason });
  expect(paused).toMatchObject({ holds: "all changes by support 1", then: "deny", reason });
  expect((await api.get(agent.token, "/pauses")).body.items).toEqual([paused]);

  const thread = { on: "order_1", trace_id: "tr_1", conversation_id: "conv_1" };
  const denied = await propose(3, thread);
  await propose(3, { ...thread, tool: "cancel" });
  expect(denied.state).toBe("denied");
  expect(denied.reason).toContain("paused");
  expect(await refusal(begin(approved))).toBe("denied");
  expect((await get(approved)).state).toBe("approved");
  expect((await propose(4, { tool: "look" })).state).toBe("approved");
  expect((await propose(5, { agent: { id: "support", version: "2" } })).state).toBe("approved");
  expect((await gate.finish(agent, running.action_id, attempt_id, { result: "succeeded" })).state).toBe("completed");

  expect((await api.call(approver.token, "DELETE", `/pauses/${paused.id}`)).status).toBe(200);
  expect((await api.call(approver.token, "DELETE", `/pauses/${paused.id}`)).status).toBe(404);
  expect(await refusal(begin(approved))).toBe("granted");
  expect(await refusal(begin(await propose(3, thread)))).toBe("granted");
  expect(await findings()).toEqual([]);
});

test("a pause that asks sends even an approved action to a person, whose approval lifts it for that one", async () => {
  const { propose, begin, decide, approver } = await desk();
  const early = await propose(1, { tenant_id: "eu" });
  const { id } = await pause(approver, { tenant_id: "eu", then: "require_approval", reason });
  expect((await propose(2, { tenant_id: "us" })).state).toBe("approved");
  expect(await refusal(begin(early))).toBe("approval_pending");
  expect((await cardOf(approver, early.action_id)).holds).toMatchObject({ pauses: [{ id }], lifts: [id] });
  await decide(early);
  expect(await refusal(begin(early))).toBe("granted");
  expect((await propose(3, { tenant_id: "eu" })).state).toBe("awaiting_approval");
});

test("a release that cancels 150 bookings pauses itself, until a person resumes and the count restarts", async () => {
  const { propose, call, begin, pay, decide, approver, agent } = await desk([{ ...RUNAWAY, max_count: 100 }]);
  const cancel = (fields) => propose(0, { tool: "cancel", ...fields });
  const statuses = await Promise.all(
    Array.from({ length: 150 }, async () => {
      const sent = call(0, { tool: "cancel" });
      const { body } = await api.post(agent.token, "/actions", sent);
      return (await api.post(agent.token, `/actions/${body.action_id}/attempts`, { input: sent.input })).status;
    }),
  );
  expect([200, 409].map((wanted) => statuses.filter((status) => status === wanted).length)).toEqual([100, 50]);
  const pauses = await listPauses(approver);
  expect(pauses).toMatchObject([{ limit: "runaway", then: "require_approval", paused_by: null }]);

  const held = await later(3600, cancel);
  expect(held.reason).toContain('"runaway"');
  await decide(held);
  expect(await refusal(begin(held))).toBe("granted");
  expect((await pay(1, { agent: { id: "support", version: "2" } })).state).toBe("completed");
  expect((await pay(1, { agent: undefined })).state).toBe("completed");

  await later(1, () => resume(approver, pauses[0].id));
  expect((await later(2, cancel)).state).toBe("approved");
});

test("a slip pauses nothing, and only approvers and admins pause", async () => {
  const { approver, agent, person } = await desk();
  for (const body of [
    { agent_id: "support", reason },
    { agent: "", reason },
    { agent: "a" },
    { then: "alert", reason },
  ])
    expect((await api.post(approver.token, "/pauses", body)).status).toBe(400);
  for (const { token } of [agent, await person("support")])
    expect((await api.post(token, "/pauses", { reason })).status).toBe(403);
  expect(await listPauses(approver)).toEqual([]);
});

test("the command pauses a tool, its reads included, and another process heeds it at once", async () => {
  const { propose, workspace } = await desk();
  const run = (...args) => runCli([...args, "--workspace", workspace.name], env);
  expect((await run("pause", "--reason", reason)).code).toBe(2);
  const { json } = await run("pause", "--tool", "look", "--reason", reason, "--json");
  expect((await propose(1, { tool: "look" })).state).toBe("denied");
  expect((await run("pause", "--tool", "lok", "--reason", reason)).stdout).toContain(
    'No recent call has the tool "lok"',
  );
  expect((await run("resume", json.id)).stdout).toContain("Resumed calls of look.");
  expect((await propose(1, { tool: "look" })).state).toBe("approved");
});

test("a tool that is removed while paused is still listed as paused, and can be resumed", async () => {
  const { operator, approver, propose } = await desk([]);
  await pause(approver, { tool: "refund", reason: "Pays twice" });
  await applyCatalogue(operator, { tools: [] });
  expect((await propose(1)).state).toBe("denied");
  const [listed] = await listPauses(approver);
  expect(listed).toMatchObject({ holds: "calls of refund" });
  await resume(approver, listed.id);
  expect((await propose(1)).state).toBe("awaiting_approval");
});

test("with a URL and a token, the commands pause that server and not an install of this machine's", async () => {
  const { propose, approver } = await desk();
  const remote = { DEEDBOOK_URL: api.url, DEEDBOOK_TOKEN: approver.token, DATABASE_URL: "postgres://127.0.0.1:1/none" };
  const run = (...args) => runCli([...args, "--json"], remote);
  const { json: paused } = await run("pause", "--all", "--reason", reason);
  expect((await propose(1)).state).toBe("denied");
  expect((await run("pauses")).json.items).toEqual([paused]);
  expect((await run("resume", paused.id, "--reason", "Fixed & tested")).code).toBe(0);
  expect((await api.get(approver.token, "/pauses")).body.items).toEqual([]);
});
