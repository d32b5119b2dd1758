import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, get, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { assetsIn } from "@/cli/serve/assets";
import config from "@/next.config";

const distDir = mkdtempSync(join(tmpdir(), "deedbook-assets-"));
const SCRIPT = "console.log('€');\n".repeat(100);
let server: Server;

beforeAll(async () => {
  mkdirSync(join(distDir, "static/chunks"), { recursive: true });
  writeFileSync(join(distDir, "static/chunks/one.js"), SCRIPT);
  writeFileSync(join(distDir, "server.json"), "not for visitors");
  await config.compiler.runAfterProductionCompile({ distDir });
  server = createServer(assetsIn(join(distDir, "static"))).listen(0, "127.0.0.1");
  await once(server, "listening");
});

afterAll(() => {
  server.close();
  rmSync(distDir, { recursive: true });
});

async function ask(name, headers) {
  const asking = get({ host: "127.0.0.1", port: server.address().port, path: `/_next/static/${name}`, headers });
  const [response] = await once(asking, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test("a script goes compressed to a browser that asks, and plain to one that does not", async () => {
  const packed = await ask("chunks/one.js", { "accept-encoding": "gzip, br" });
  expect(packed.headers).toMatchObject({
    "content-encoding": "gzip",
    "content-type": "text/javascript; charset=utf-8",
    "cache-control": "public, max-age=31536000, immutable",
  });
  expect(String(gunzipSync(packed.body))).toBe(SCRIPT);
  expect(String((await ask("chunks/one.js")).body)).toBe(SCRIPT);
});

test.each(["chunks/gone.js", "chunks", "../server.json", "..%2fserver.json"])(
  "%s is not found, and no cache keeps that answer",
  async (name) => {
    const { status, headers } = await ask(name);
    expect(status).toBe(404);
    expect(headers["cache-control"]).toBeUndefined();
  },
);
