// Plain JavaScript with no imports but Node's own, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const root = dirname(import.meta.dirname);
const pagesFolder = process.env.DEEDBOOK_BUILD_DIR || ".next";
const SERVER_SOURCES = ["package-lock.json", "tsconfig.json", "db", "lib", "sdk/src"];

/** Each step is done again when the digest of its inputs differs from the one in its stamp. */
const STEPS = {
  dependencies: {
    doing: "Installing dependencies",
    inputs: ["package-lock.json"],
    stamp: "node_modules/.deedbook-stamp",
    isDone: matchesLockfile,
    command: ["npm", "install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
  },
  command: {
    doing: "Building the command",
    inputs: [...SERVER_SOURCES, "package.json", "cli", "scripts/bundle.ts", "scripts/quick-spreads.ts"],
    stamp: "dist/.stamp",
    command: [process.execPath, "--import", "tsx", "scripts/bundle.ts"],
  },
  pages: {
    doing: "Building the pages",
    inputs: [...SERVER_SOURCES, "app", "components", "next.config.ts", "postcss.config.mjs"],
    stamp: `${pagesFolder}/.stamp`,
    command: [process.execPath, "node_modules/next/dist/bin/next", "build"],
  },
};

/** True after an `npm install` or `npm ci` that was run by hand. */
function matchesLockfile() {
  const packagesIn = (file) =>
    existsSync(join(root, file)) ? JSON.parse(readFileSync(join(root, file))).packages : {};
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
}

function digestOf(inputs) {
  const hash = createHash("sha1");
  const add = (path) => {
    const full = join(root, path);
    if (!statSync(full).isDirectory()) hash.update(path).update(readFileSync(full));
    else for (const name of readdirSync(full).sort()) add(join(path, name));
  };
  inputs.forEach(add);
  return hash.digest("hex");
}

function perform({ doing, inputs, stamp, isDone, command: [program, ...args] }) {
  const digest = digestOf(inputs);
  const stampFile = join(root, stamp);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === digest) return;
  if (!isDone?.()) {
    // Standard output belongs to the command that follows, which may be printing JSON.
    console.error(`${doing}…`);
    const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" };
    const { status, error, output } = spawnSync(program, args, { cwd: root, env, maxBuffer: Infinity });
    if (status !== 0) {
      console.error(`${error?.message ?? output.join("")}\nThis failed: ${[program, ...args].join(" ")}`);
      process.exit(1);
    }
  }
  writeFileSync(stampFile, digest);
}

export function setUp(steps) {
  for (const step of steps) perform(STEPS[step]);
}

if (realpathSync(process.argv[1]) === import.meta.filename) {
  setUp(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS));
}
