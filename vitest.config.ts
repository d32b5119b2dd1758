import { defineConfig } from "vitest/config";

export default defineConfig({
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
