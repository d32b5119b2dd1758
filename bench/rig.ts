import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ABILITIES } from "@/lib/domain/permissions";
import { packageRoot } from "@/lib/package-root";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { createKey } from "@/lib/server/features/access/credentials";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import manifest from "@/package.json";
import { Client } from "./client";
import { memoryOf } from "./measure";
import { CATALOGUE } from "./shop";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

export async function untilAnswering(url: string, process: ChildProcess): Promise<void> {
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (process.exitCode !== null) throw new Error(`${process.spawnfile} ended before it answered.`);
    await sleep(20);
  }
}

export interface Tenant {
  workspace: Workspace;
  key: string;
  api: Client;
}

export interface Finished {
  seconds: number;
  peakMb: number;
  stdout: string;
}

/** An install of its own in a scratch folder, with the built server on loopback. */
export class Rig {
  readonly folder: string = mkdtempSync(join(tmpdir(), "deedbook-bench-"));
  readonly url: string;
  server?: ChildProcess;

  constructor(port: number) {
    chmodSync(this.folder, 0o755);
    this.url = `http://127.0.0.1:${port}`;
    const settings = {
      DEEDBOOK_HOME: join(this.folder, "home"),
      DATABASE_URL: "",
      DATABASE_OWNER_URL: "",
      DEEDBOOK_PUBLIC_URL: this.url,
    };
    Object.assign(process.env, settings, { HOST: "127.0.0.1", PORT: String(port), DEEDBOOK_LOG_LEVEL: "warn" });
  }

  private spawn(args: string[], nodeFlags: string[] = []): ChildProcess {
    return spawn(process.execPath, [...nodeFlags, join(packageRoot, "bin/deedbook.js"), ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    });
  }

  /** With the flags that `npm start` gives Node. */
  async start(): Promise<void> {
    this.server = this.spawn(["serve"], manifest.scripts.start.match(/--\S+/g) ?? []);
    await untilAnswering(`${this.url}/healthz`, this.server);
  }

  async stop(): Promise<void> {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async command(...args: string[]): Promise<Finished> {
    const began = performance.now();
    const child = this.spawn([...args, "--json"]);
    let peakMb = 0;
    const watch = setInterval(() => {
      peakMb = Math.max(peakMb, memoryOf(child.pid, "VmHWM"));
    }, 50);
    const [stdout, [code]] = await Promise.all([text(child.stdout as NodeJS.ReadableStream), once(child, "exit")]);
    clearInterval(watch);
    if (code !== 0) throw new Error(`deedbook ${args.join(" ")} failed: ${stdout.slice(0, 500)}`);
    return { seconds: (performance.now() - began) / 1000, peakMb, stdout };
  }

  async tenant(name: string): Promise<Tenant> {
    const workspace = await createWorkspace(name);
    await applyCatalogue(operator(workspace), CATALOGUE);
    const { key } = await createKey(operator(workspace), { can: [...ABILITIES] });
    return { workspace, key, api: new Client(this.url, { authorization: `Bearer ${key}` }) };
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
