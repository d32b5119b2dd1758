import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/lib/package-root";

// The linter holds the server's layers apart. It cannot see a cycle among the folders of one layer.

const FEATURES = join(packageRoot, "lib/server/features");
const folderOf = (path: string) => relative(FEATURES, path).split("/")[0];

function importsByFolder() {
  const imports = new Map<string, Set<string>>();
  for (const name of readdirSync(FEATURES, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
    const file = join(FEATURES, name);
    const own = imports.get(folderOf(file)) ?? new Set();
    imports.set(folderOf(file), own);
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import\()"((?:@\/|\.)[^"]+)"/g)) {
      own.add(folderOf(path.startsWith("@/") ? join(packageRoot, path.slice(2)) : join(dirname(file), path)));
    }
    own.delete("..");
    own.delete(folderOf(file));
  }
  return imports;
}

test("no features import each other in a circle", () => {
  const left = importsByFolder();
  expect(left.get("privacy")).toContain("proof");
  const isFree = (folder) => [...left.get(folder)].every((other) => !left.has(other));
  for (let free = [...left.keys()].find(isFree); free; free = [...left.keys()].find(isFree)) left.delete(free);
  expect(left).toEqual(new Map());
});
