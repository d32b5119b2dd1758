import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { findBrowser } from "./scripts/browser";

// To test a server that is already running, set DEEDBOOK_TEST_URL, and DEEDBOOK_HOME to that server's home.
const running = process.env.DEEDBOOK_TEST_URL;
const url = new URL(running ?? `http://127.0.0.1:${process.env.DEEDBOOK_TEST_PORT ?? 3917}`);

// Fixtures open the same install as the server does. Playwright empties test-results before each run.
process.env.DEEDBOOK_PUBLIC_URL = url.origin;
const slackPort = Number(url.port) + 1;
process.env.DEEDBOOK_SLACK_API_URL = `http://127.0.0.1:${slackPort}/api/`;
if (!running) {
  process.env.DEEDBOOK_HOME = join(import.meta.dirname, "test-results", "home");
  process.env.DATABASE_URL = "";
  process.env.DATABASE_OWNER_URL = "";
}

export default defineConfig({
  testDir: "tests/e2e",
  // A build folder of its own lets several runs share a checkout.
  outputDir: running ? join(process.env.DEEDBOOK_BUILD_DIR ?? ".next", `test-results-${url.port}`) : "test-results",
  forbidOnly: !!process.env.CI,
  workers: running ? 1 : 2,
  reporter: "list",
  // A development server compiles each page when it is first opened.
  timeout: running ? 180_000 : 60_000,
  expect: { timeout: running ? 30_000 : 10_000 },
  use: { baseURL: url.origin, launchOptions: { executablePath: findBrowser() }, screenshot: "only-on-failure" },
  webServer: running
    ? undefined
    : [
        { command: `node --import tsx tests/support/slack/main.ts ${slackPort}`, port: slackPort },
        {
          command: "node bin/deedbook.js serve",
          env: { HOST: url.hostname, PORT: url.port, DEEDBOOK_LOG_LEVEL: "warn", DEEDBOOK_ALLOW_PRIVATE: "127.0.0.1" },
          url: `${url.origin}/healthz`,
          gracefulShutdown: { signal: "SIGTERM", timeout: 20_000 },
        },
      ],
});
