import { readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

// Loading a few bundled files takes a fraction of the time that the libraries' thousands of modules would.
const { metafile } = await build({
  entryPoints: ["cli/main.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["next"],
  metafile: true,
  // Bundled CommonJS libraries require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
}).catch(() => process.exit(1)); // esbuild has printed its errors.

for (const path of readdirSync("dist").map((name) => `dist/${name}`)) {
  if (!metafile.outputs[path]) rmSync(path, { recursive: true });
}
