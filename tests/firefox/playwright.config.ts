import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import base from "../../playwright.config";

const root = join(import.meta.dirname, "../..");

/** Playwright only runs these tests and starts their server: it cannot drive a Firefox that is not its own build. */
export default defineConfig({
  ...base,
  testDir: ".",
  outputDir: join(root, base.outputDir),
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 30_000 },
  webServer: [base.webServer ?? []].flat().map((server) => ({ ...server, cwd: root })),
});
