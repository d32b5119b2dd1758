import { join } from "node:path";
import { defineConfig, type Plugin } from "vitest/config";

/** The SDK's peers come from this project's folder and not from ours. tests/install sets it. */
const peersFrom = (folder: string | undefined): Plugin => ({
  name: "peers",
  enforce: "pre",
  resolveId(id, importer) {
    const isPeer = /^(?:ai|stripe|@openai\/agents|@langchain\/[\w-]+)(?:\/|$)/.test(id);
    return folder && isPeer && !importer?.startsWith(folder) ? this.resolve(id, join(folder, "package.json")) : null;
  },
});

export default defineConfig({
  plugins: [peersFrom(process.env.DEEDBOOK_TEST_PEERS)],
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    env: { DEEDBOOK_LOG_LEVEL: "warn" },
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: "unit", include: ["tests/unit/**/*.test.ts"] } },
      {
        extends: true,
        test: { name: "db", include: ["tests/db/**/*.test.ts"], globalSetup: "tests/support/cluster.ts" },
      },
      { extends: true, test: { name: "install", include: ["tests/install/*.test.ts"], testTimeout: 900_000 } },
    ],
  },
});
