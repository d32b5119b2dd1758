import { expect, test } from "vitest";
import { parseConfig } from "@/lib/server/platform/config";

test("listens on loopback only, and an empty setting counts as unset", () => {
  expect(parseConfig({ HOST: "", PORT: "", DATABASE_URL: "" })).toMatchObject({
    host: "127.0.0.1",
    port: 3000,
    publicUrl: "http://127.0.0.1:3000",
    databaseUrl: undefined,
    metricsToken: undefined,
  });
});

test.each([
  [{ HOST: "0.0.0.0", PORT: "8080" }, "http://localhost:8080"],
  [{ HOST: "::1" }, "http://[::1]:3000"],
  [{ DEEDBOOK_PUBLIC_URL: "https://deedbook.example.com/" }, "https://deedbook.example.com"],
])("links can be opened with %o", (env, url) => {
  expect(parseConfig(env).publicUrl).toBe(url);
});

test.each([
  [{ PORT: "http" }, "PORT must be a whole number"],
  [{ PORT: "70000" }, "PORT must be a whole number"],
  [{ HOST: "http://example.com" }, "HOST must be"],
  [{ DATABASE_URL: "mysql://user:hunter2@db/x" }, "DATABASE_URL must look like postgres://"],
  [{ DATABASE_OWNER_URL: "postgres://db/x" }, "Set DATABASE_URL too"],
  [{ DEEDBOOK_PUBLIC_URL: "deedbook.example.com" }, "DEEDBOOK_PUBLIC_URL must be"],
  [{ DEEDBOOK_PUBLIC_URL: "https://example.com/deedbook" }, "with no path"],
  [{ DEEDBOOK_METRICS_TOKEN: "hunter2" }, "at least 16 characters"],
  [{ DEEDBOOK_LOG_LEVEL: "loud" }, "must be one of debug"],
])("%o is refused with the fix, and without its value", (env, fix) => {
  expect(() => parseConfig(env)).toThrow(fix);
  expect(() => parseConfig(env)).not.toThrow("hunter2");
});
