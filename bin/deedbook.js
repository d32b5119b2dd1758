#!/usr/bin/env node
import { existsSync } from "node:fs";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Deedbook needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

// A checkout installs and builds whatever is missing or stale. An installed package comes built.
if (existsSync(new URL("../cli/main.ts", import.meta.url))) {
  const { setUp } = await import("../scripts/setup.js");
  setUp(process.argv[2] === "serve" ? ["dependencies", "command", "pages"] : ["dependencies", "command"]);
}

await import("../dist/main.js");
