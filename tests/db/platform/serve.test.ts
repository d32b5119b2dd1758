import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, statfsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { newInstall, scratchFolder } from "../../support/install";
import { AppNode } from "../../support/node";
import { runCli, until } from "../../support/processes";

const message = (id: string) => ({
  event_id: id,
  event_type: "message.recorded",
  conversation_id: "c",
  role: "customer",
  text: "Hello",
});

async function serve(env) {
  const node = new AppNode({ DATABASE_URL: "", ...env });
  onTestFinished(() => node.stop());
  await node.start();
  const { key } = (await runCli(["key", "create", "--can", "gate,record,read", "--json"], node.env)).json;
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const post = (path: string, body: object) =>
    fetch(`${node.url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  return { node, headers, post, record: (id: string) => post("/events", { events: [message(id)] }) };
}

// These need the built pages, which `npm test` sees to.
describe.runIf(process.env.DEEDBOOK_TEST_BUILT)("deedbook serve", () => {
  test("prints the first user's link, adopts the cluster after SIGKILL, and on SIGTERM finishes what it accepted", async () => {
    const home = scratchFolder();
    const { node, headers, post, record } = await serve({ DEEDBOOK_HOME: home });
    const link = node.process.output.stdout.match(/http\S+/g).at(-1);
    expect(await (await fetch(link)).text()).toContain('type="password"');
    expect((await record("before")).status).toBe(200);
    await node.stop("SIGKILL");
    await node.start();
    expect(await (await record("before")).json()).toMatchObject({ accepted: 0, duplicates: 1 });

    await post("/actions", { action_id: "a", tool: "unlisted", input: {} });
    const waiting = fetch(`${node.url}/api/v1/actions/a?wait=60`, { headers });
    const slow = request(`${node.url}/api/v1/events`, {
      method: "POST",
      headers: { ...headers, expect: "100-continue" },
    });
    await once(slow, "continue");
    await record("after the wait began");
    const stopped = node.stop("SIGTERM");
    expect(await (await waiting).json()).toMatchObject({ state: "awaiting_approval" });
    slow.end(JSON.stringify({ events: [message("during")] }));
    expect(await json((await once(slow, "response"))[0])).toMatchObject({ accepted: 1 });
    expect((await stopped).code).toBe(0);
    expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);
  });

  test("stays alive but is not ready while its database is away, and shows metrics only for the token", async () => {
    const token = "a-token-for-metrics";
    const env = { ...(await newInstall()), DEEDBOOK_METRICS_TOKEN: token };
    const { node, record } = await serve(env);
    const get = (path: string, bearer = "") =>
      fetch(node.url + path, { headers: { authorization: `Bearer ${bearer}` } });
    await record("one");
    expect((await get("/metrics", "wrong")).status).toBe(401);
    const metrics = await (await get("/metrics", token)).text();
    expect(metrics).toContain('deedbook_log_events{workspace="default"} 3');
    expect(metrics).toContain('deedbook_log_failed{workspace="default"} 0');
    expect(metrics).toMatch(/deedbook_http_request_duration_seconds_count\{area="ingest",status="200"\} 1/);

    const name = env.DATABASE_URL.split("/").at(-1);
    const admin = postgres(env.DATABASE_OWNER_URL.replace(name, "postgres"));
    onTestFinished(() => admin.end());
    await admin`alter database ${admin(name)} allow_connections false`;
    await admin`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = ${name}`;
    expect([(await get("/livez")).status, (await get("/healthz")).status]).toEqual([200, 503]);
    expect(await (await get("/metrics", token)).text()).toContain("deedbook_database_up 0");
    await admin`alter database ${admin(name)} allow_connections true`;
    await until("it to be ready again", async () => (await get("/healthz")).ok);

    const second = await runCli(["serve"], node.env);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("it is in use") });
  });

  test("refuses writes clearly on a full disk, still reads, and goes on once there is room", async ({ skip }) => {
    const disk = scratchFolder();
    const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=400m", "tmpfs", disk]).status === 0;
    skip(!mounted, "only root on Linux can mount a small disk");
    onTestFinished(() => void execFileSync("umount", ["--lazy", disk]));
    const { node, headers, record } = await serve({ DEEDBOOK_HOME: join(disk, "home") });
    expect((await fetch(`${node.url}/metrics`)).status).toBe(404);

    const { bavail, bsize } = statfsSync(disk);
    execFileSync("fallocate", ["--length", String(bavail * bsize - 20e6), join(disk, "filler")]);
    let sent = 0;
    const refusal = await until("a refusal", async () => {
      const reply = await record(`event-${sent++}`);
      return reply.status === 503 && reply.json();
    });
    expect(refusal.error).toMatchObject({ code: "disk_full", message: expect.stringContaining("Free some space") });
    expect((await fetch(`${node.url}/api/v1/events`, { headers })).status).toBe(200);

    rmSync(join(disk, "filler"));
    const reply = await until("room", () => record(`event-${sent - 1}`).then((response) => response.ok && response));
    expect(await reply.json()).toMatchObject({ accepted: 1 });
    expect((await runCli(["verify"], node.env)).code).toBe(0);
  });
});
