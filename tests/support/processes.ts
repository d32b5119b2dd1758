import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "@/lib/package-root";

/** `npm test` builds first and sets DEEDBOOK_TEST_BUILT. Otherwise commands run from source. */
export const CLI = process.env.DEEDBOOK_TEST_BUILT
  ? [process.execPath, join(packageRoot, "bin/deedbook.js")]
  : [process.execPath, "--import", "tsx", join(packageRoot, "cli/main.ts")];

/** Starts a program. `output` grows as it prints, and `done` resolves when it has ended. */
export function start([program, ...args]: string[], env = {}, options = {}) {
  const child = spawn(program, args, {
    cwd: packageRoot,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const done = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, done };
}

/** Runs `deedbook` in a process of its own, on the open install unless `env` names another. */
export async function runCli(args: string[], env = {}) {
  const result = await start([...CLI, ...args], env).done;
  return { ...result, json: args.includes("--json") && result.stdout ? JSON.parse(result.stdout) : undefined };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Waits for `probe` to give something truthy, and returns it. A probe that throws is tried again. */
export async function until(what: string, probe, withinMs = 30_000) {
  for (const deadline = Date.now() + withinMs; Date.now() < deadline; await sleep(25)) {
    const value = await Promise.resolve()
      .then(probe)
      .catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
