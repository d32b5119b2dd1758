import { encode } from "next-auth/jwt";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { recordEvents } from "@/lib/server/core/record/record";
import { sessionCookieName, startSession } from "@/lib/server/features/access/sessions";
import { keyring } from "@/lib/server/platform/keyring";
import { openTestInstall } from "../../support/install";
import { AppNode } from "../../support/node";
import { newWorkspace } from "../../support/people";

const MB = 1024 * 1024;
const range = (length) => Array.from({ length }, (_, index) => index);
const DONE = { event_type: "tool.attempt.finished", tool: "reports", result: "succeeded" };
const PLACE = { trace_id: "t", conversation_id: "c" };

// These need the built pages, which `npm test` sees to.
describe.runIf(process.env.DEEDBOOK_TEST_BUILT)("a server with a 512 MB heap", { timeout: 300_000 }, () => {
  let node: AppNode;
  beforeAll(async () => {
    const { env } = await openTestInstall();
    node = await new AppNode({ ...env, NODE_OPTIONS: "--max-old-space-size=512" }).start();
  }, 120_000);
  afterAll(() => node.stop());

  async function workspaceWith(batches) {
    const team = await newWorkspace();
    for (const batch of batches) expect((await recordEvents(team.operator, batch)).rejected).toEqual([]);
    const { id, token } = await team.person("support");
    const session = await encode({ token: { sub: await startSession(id) }, secret: keyring().session });
    const headers = { authorization: `Bearer ${token}`, cookie: `${sessionCookieName()}=${session}` };

    async function text(path, mostBytes = 8 * MB) {
      const response = await fetch(node.url + path, { headers });
      const body = await response.text();
      expect([path, response.status]).toEqual([path, 200]);
      expect(body.length, `the size of ${path}`).toBeLessThan(mostBytes);
      return body;
    }
    const api = async (path) => JSON.parse(await text(`/api/v1${path}`));
    /** As the manual says: follow `next_cursor` until it is null. */
    async function* items(path) {
      for (let cursor = ""; cursor !== null; ) {
        const page = await api(`${path}&limit=500${cursor && `&cursor=${cursor}`}`);
        yield* page.items;
        cursor = page.next_cursor;
      }
    }
    return { ...team, text, api, items };
  }

  test("serves 300 actions with 0.8 MB of output each, and every byte can still be had", async () => {
    const outputOf = (n) => ({ n, pages: range(50).map(() => "-".repeat(16_000)) });
    const said = { event_type: "message.recorded", ...PLACE, role: "customer", text: "Send me every report" };
    const batch = (tens) =>
      range(10).map((n) => ({ ...DONE, ...PLACE, action_id: `a${tens * 10 + n}`, output: outputOf(tens * 10 + n) }));
    const { text, api, items } = await workspaceWith([[said], ...range(30).map(batch)]);

    const [trace, , , ...pages] = await Promise.all([
      api("/traces/t"),
      api("/events?limit=500"),
      api("/actions?limit=500"),
      ...["/traces/t", "/conversations/c", "/traces/a7", "/conversations/c/summary"].map((path) => text(path, MB)),
    ]);
    expect(trace).toMatchObject({
      story: expect.stringContaining("Of 300 actions, 300 went through."),
      messages: [{ text: said.text }],
    });
    for (const page of pages) expect(page).toContain(said.text);

    // Each action either has its output, or says that it has not and gives it at its own address.
    expect(trace.actions).toHaveLength(300);
    expect(trace.actions.filter(({ output, abridged }) => (output === null) !== (abridged === true))).toEqual([]);
    const { action_id } = trace.actions.find(({ abridged }) => abridged);
    const whole = outputOf(Number(action_id.slice(1)));
    expect((await api(`/actions/${action_id}`)).output).toEqual(whole);
    expect((await api(`/traces/${action_id}`)).actions.find((one) => one.action_id === action_id).output).toEqual(
      whole,
    );

    const listed = [];
    for await (const { output } of items("/events?order=asc&event_type=tool.attempt.finished"))
      listed.push([output.n, output.pages.length]);
    expect(listed).toEqual(range(300).map((n) => [n, 50]));
  });

  test("tells a trace of 50,000 actions by its true counts, with its oldest finding", async () => {
    const act = (n) => ({
      ...DONE,
      ...PLACE,
      action_id: `a${n}`,
      result: { 0: "timeout_unknown", 1: "rejected" }[n] ?? "succeeded",
    });
    const { text, api } = await workspaceWith(
      range(50).map((thousands) => range(1000).map((n) => act(thousands * 1000 + n))),
    );

    const trace = await api("/traces/t");
    const [headline] = trace.story.split("\n");
    expect(headline).toMatch(
      /^Nobody knows yet .* Of 50,000 actions, 1 has an unknown outcome, 49,998 went through and 1 failed\.$/,
    );
    expect(trace.truncated).toBe(true);
    expect((await api("/traces")).items).toMatchObject([{ actions: 50_000 }]);
    expect(await text("/traces/t")).toContain(headline);
    expect(await text("/conversations/c")).toContain("of its 50,000 actions");
  });

  test("serves an action with 20,000 events, as an earlier version let them gather", async () => {
    const refused = {
      event_type: "tool.attempt.refused",
      action_id: "loop",
      tool: "reports",
      code: "too_early",
      ...PLACE,
    };
    const { workspace, text, api, items } = await workspaceWith([
      [{ ...DONE, ...PLACE, action_id: "before" }, refused, { ...DONE, ...PLACE, action_id: "after" }],
    ]);
    const store = storeOf(workspace);
    const row = (await store.select().from(events)).find(({ eventType }) => eventType === refused.event_type);
    const copy = (seq) => ({ ...row, seq, envelope: JSON.stringify({ ...JSON.parse(row.envelope), seq }) });
    for (const part of range(20))
      await store.insert(events).values(range(1000).map((n) => copy(1000 + part * 1000 + n)));

    expect(await api("/actions/loop")).toMatchObject({ action_id: "loop", trace_id: "t" });
    expect(await text("/traces/loop", MB)).toContain("That happened 20,001 times in a row.");
    const listed = [];
    for await (const { action_id } of items("/actions?trace_id=t")) listed.push(action_id);
    expect(listed).toEqual(["after", "loop", "before"]);
    await text("/conversations/c", MB);
  });
});
