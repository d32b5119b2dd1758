import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { readStatement } from "@/lib/sources/statements/statement";

const folder = mkdtempSync(join(tmpdir(), "statements-"));
afterAll(() => rmSync(folder, { recursive: true }));

export const keys = { id: (id) => id, label: (reference) => reference };
let files = 0;

export function read(content, options = {}) {
  const path = join(folder, `${files++}.csv`);
  writeFileSync(path, content);
  return readStatement(path, { keys, ...options });
}
