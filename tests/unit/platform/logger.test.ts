import { DrizzleQueryError } from "drizzle-orm";
import { expect, test } from "vitest";
import { createLogger } from "@/lib/server/platform/logger";

function lineOf(fields: object, message: string) {
  let line = "";
  createLogger({ write: (text) => (line += text) }, "info").error(fields, message);
  return line;
}

test("a line is JSON, and holds no secret or address from its fields, its message or its error", () => {
  const err = new Error("could not reach postgres://app:hunter2secret@db.example.com/x for ada@example.com");
  const line = lineOf(
    { err, job: "search", headers: { authorization: "Bearer abc123def456" } },
    "card 4242424242424242",
  );
  expect(line).not.toMatch(/hunter2|ada@example|abc123def456|4242424242424242/);
  expect(JSON.parse(line)).toMatchObject({
    level: "error",
    job: "search",
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    err: { message: expect.stringContaining("could not reach"), stack: expect.stringContaining("logger.test.ts") },
  });
});

test("a failed query's row and parameters are left out", () => {
  const cause = Object.assign(new Error("duplicate key"), { code: "23505", detail: "Key (name)=(Ada Example)" });
  const line = lineOf({ err: new DrizzleQueryError("insert", ["Ada Example"], cause) }, "failed");
  expect(line).not.toContain("Ada Example");
  expect(JSON.parse(line).err).toMatchObject({ code: "23505", message: "duplicate key" });
});
