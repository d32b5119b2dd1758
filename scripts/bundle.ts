import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { withQuickSpreads } from "./quick-spreads";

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
  if (metafile.outputs[path]) writeFileSync(path, withQuickSpreads(readFileSync(path, "utf8")));
  else rmSync(path, { recursive: true });
}

// Once bundled, a CommonJS library that is imported lazily has only its default export, though it had more from source.
for (const [file, { imports }] of Object.entries(metafile.inputs)) {
  if (file.includes("node_modules/")) continue;
  for (const { kind, path, original } of imports) {
    if (kind !== "dynamic-import" || metafile.inputs[path]?.format !== "cjs") continue;
    if (new RegExp(`\\{ default: \\w+ \\} = await import\\("${original}"\\)`).test(readFileSync(file, "utf8")))
      continue;
    console.error(`${file} must write: const { default: … } = await import("${original}")`);
    process.exitCode = 1;
  }
}
