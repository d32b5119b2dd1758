import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/lib/package-root";

const sourcesIn = (folder) =>
  readdirSync(join(packageRoot, folder), { recursive: true })
    .filter((file) => /\.(md|tsx?|mjs)$/.test(file) && !file.includes("node_modules"))
    .map((file) => join(folder, file));

test("no page, message or manual says to run the command through npx, which could fetch a stranger's package", () => {
  const files = [
    "README.md",
    "sdk/README.md",
    ...["app", "cli", "components", "docs", "examples", "lib"].flatMap(sourcesIn),
  ];
  expect(
    files.filter((file) => /npx\s+(-\S+\s+)*deedbook/.test(readFileSync(join(packageRoot, file), "utf8"))),
  ).toEqual([]);
});

test("the folder that the manual puts on PATH has the command", () => {
  expect(realpathSync(join(packageRoot, "bin/deedbook"))).toBe(realpathSync(join(packageRoot, "bin/deedbook.js")));
});
