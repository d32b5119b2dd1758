import { createWriteStream } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIMITS } from "@/sdk/src/contract";
import { newInstall, scratchFolder } from "../../support/install";
import { AppNode } from "../../support/node";
import { runCli } from "../../support/processes";

// Each limit is tried from both sides, on a process whose heap is capped. The test's own timeout caps the time.

const heapOf = (megabytes: number) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });
const NEARLY_AN_EVENT = LIMITS.eventBytes - 1000;

let made = 0;
const event = (input) => ({ event_type: "action.proposed", action_id: `a${made++}`, tool: "t", input });
const batch = (count: number, input) => JSON.stringify({ events: Array.from({ length: count }, () => event(input)) });
const filled = (piece: string, bytes: number) => piece.repeat(Math.floor(bytes / piece.length));
const nested = (depth: number) => (depth === 0 ? 1 : { a: nested(depth - 1) });

const LARGE_INPUTS = {
  "plain text": () => ({ text: filled("word ", NEARLY_AN_EVENT) }),
  "one long word": () => ({ text: filled("a", NEARLY_AN_EVENT) }),
  digits: () => ({ text: filled("4242 ", NEARLY_AN_EVENT) }),
  "e-mail addresses": () => ({ text: Array.from({ length: 40_000 }, (_, n) => `p${n}@example.com`).join(" ") }),
  "small objects": () => ({ rows: Array.from({ length: NEARLY_AN_EVENT / 8 }, () => ({ a: 1 })) }),
  "many fields": () => Object.fromEntries(Array.from({ length: 70_000 }, (_, n) => [`key${n}`, 1])),
};

describe.runIf(process.env.DEEDBOOK_TEST_BUILT)("with 512 MB of heap", () => {
  let node: AppNode;
  let key: string;

  beforeAll(async () => {
    node = await new AppNode({ ...(await newInstall()), ...heapOf(512) }).start();
    ({ key } = (await runCli(["key", "create", "--can", "record", "--json"], node.env)).json);
  });
  afterAll(async () => expect((await node.stop()).code).toBe(0));

  async function send(body, headers = {}) {
    const response = await fetch(`${node.url}/api/v1/events`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers },
      body,
    });
    return { status: response.status, ...(await response.json()) };
  }

  test.each(Object.entries(LARGE_INPUTS))("the largest events of %s are stored", async (_, input) => {
    expect(await send(batch(9, input()))).toMatchObject({ accepted: 9 });
  });

  test("the fullest batch and the deepest event are stored", async () => {
    expect(await send(batch(1000, { text: filled("word ", 10_000) }))).toMatchObject({ accepted: 1000 });
    expect(await send(batch(1, nested(LIMITS.nesting - 2)))).toMatchObject({ accepted: 1 });
  });

  test.each([
    ["a request", () => batch(11, LARGE_INPUTS["plain text"]()), "10 MB"],
    ["a batch", () => batch(1001, {}), /1,?000/],
    ["a batch of millions", () => `{"events":[${filled("{},", 10e6)}{}]}`, /1,?000/],
    ["an event", () => batch(1, { text: filled("a", LIMITS.eventBytes) }), "1 MB"],
    ["nesting", () => batch(1, nested(LIMITS.nesting + 1)), "64"],
    ["nesting of millions", () => batch(1, "X").replace('"X"', filled("[", 5e6) + filled("]", 5e6)), /64|1 MB/],
    ["an id", () => JSON.stringify({ events: [{ ...event({}), action_id: filled("a", 257) }] }), "256"],
  ])("%s past its limit is refused by name", async (_, body, limit) => {
    const { error, rejected } = await send(body());
    expect((error ?? rejected[0]).message).toMatch(limit);
  });

  test("a body that inflates to a gigabyte is refused", async () => {
    const body = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20))));
    expect(await send(body, { "content-encoding": "gzip" })).toMatchObject({ status: 413 });
  });

  test("three full batches of empty objects at once are stored", async () => {
    const empties = () => batch(10, "X").replaceAll('"X"', `[${filled("{},", NEARLY_AN_EVENT)}{}]`);
    const replies = await Promise.all([empties(), empties(), empties()].map((body) => send(body)));
    expect(replies.map(({ accepted }) => accepted)).toEqual([10, 10, 10]);
  });

  test.each([
    ["declare large bodies and send a byte", 1],
    ["send most of large bodies and stall", 7.9 * 2 ** 20],
  ])("connections that %s shut nobody else out", async (_, sent) => {
    await runCli(["workspace", "add", `other${made}`], node.env);
    const inOther = ["key", "create", "--can", "record,gate", "--workspace", `other${made}`, "--json"];
    const [other, colleague] = [inOther, ["key", "create", "--can", "gate", "--json"]].map((args) =>
      runCli(args, node.env),
    );
    const stalled = await Promise.all(
      Array.from({ length: 4 }, async () => {
        const headers = { authorization: `Bearer ${key}`, "content-length": 8 * 2 ** 20 };
        const open = request(`${node.url}/api/v1/events`, { method: "POST", headers }).on("error", () => {});
        await new Promise((written) => open.write(Buffer.alloc(Math.floor(sent), " "), written));
        return open;
      }),
    );
    const asOther = { authorization: `Bearer ${(await other).json.key}` };
    expect(await send(batch(9, LARGE_INPUTS["plain text"]()), asOther)).toMatchObject({ accepted: 9 });
    const proposal = await fetch(`${node.url}/api/v1/actions`, {
      method: "POST",
      headers: { authorization: `Bearer ${(await colleague).json.key}` },
      body: JSON.stringify({ tool: "t", input: filled("word ", 500_000) }),
    });
    expect(proposal.status).toBe(200);
    for (const open of stalled) open.destroy();
  });

  test("of many full requests at once, each is stored or told to come back", async () => {
    const bodies = Array.from({ length: 12 }, () => batch(9, LARGE_INPUTS["small objects"]()));
    const outcomes = (await Promise.all(bodies.map((body) => send(body)))).map(
      ({ accepted, error }) => accepted ?? error.code,
    );
    expect(outcomes).toContain(9);
    expect(outcomes.filter((outcome) => outcome !== 9 && outcome !== "overloaded")).toEqual([]);
  });
});

test("a file larger than the heap is imported", async () => {
  const file = join(scratchFolder(), "large.jsonl");
  const text = filled("word ", 100_000);
  await pipeline(function* () {
    for (let n = 0; n < 2000; n++) yield `${JSON.stringify(event({ text }))}\n`;
  }, createWriteStream(file));
  const { json } = await runCli(["import", file, "--json"], { ...(await newInstall()), ...heapOf(160) });
  expect(json).toMatchObject({ accepted: 2000 });
});
