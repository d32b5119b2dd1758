import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const here = import.meta.dirname;
const tsc = join(here, "../node_modules/typescript/bin/tsc");

function compile(folder, module) {
  const outDir = join(here, "dist", folder);
  execFileSync(
    process.execPath,
    [tsc, "-p", join(here, "tsconfig.build.json"), "--module", module, "--outDir", outDir],
    {
      stdio: "inherit",
    },
  );
  return outDir;
}

/** The sources leave out file extensions, which Node's ES modules need. */
function addExtensions(file) {
  const resolved = (path) => (existsSync(join(dirname(file), `${path}.js`)) ? `${path}.js` : `${path}/index.js`);
  const text = readFileSync(file, "utf8");
  writeFileSync(file, text.replace(/(?<=from "|import\(")\.[^"]*(?=")/g, resolved));
}

rmSync(join(here, "dist"), { recursive: true, force: true });
writeFileSync(join(compile("cjs", "commonjs"), "package.json"), '{ "type": "commonjs" }\n');
const esm = compile("esm", "esnext");
for (const name of readdirSync(esm, { recursive: true })) if (/\.[jt]s$/.test(name)) addExtensions(join(esm, name));
