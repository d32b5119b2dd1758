import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { start } from "../support/processes";

/** Returns what the command printed, and fails the test if the command does. */
export async function succeed(command: string[], env = {}, options = {}) {
  const { code, stdout, stderr } = await start(command, env, options).done;
  expect(code, `${command.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function folderForTest() {
  const folder = mkdtempSync(join(tmpdir(), "deedbook-install-"));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function pack(packageFolder: string) {
  const destination = folderForTest();
  const printed = await succeed(["npm", "pack", "--pack-destination", destination], {}, { cwd: packageFolder });
  return join(destination, printed.trim().split("\n").at(-1));
}

/** An empty project outside the checkout, with these packages installed. */
export async function projectWith(...packages: string[]) {
  const cwd = join(folderForTest(), "a project");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "private": true }');
  await succeed(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...packages], {}, { cwd });
  return cwd;
}
