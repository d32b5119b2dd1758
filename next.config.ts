import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { NextConfig } from "next";

/** For `cli/serve/assets.ts`. */
async function compressAssets({ distDir }: { distDir: string }): Promise<void> {
  const folder = join(distDir, "static");
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const path = join(folder, name);
    if (/\.(js|css)$/.test(name)) writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
  }
}

const config: NextConfig = {
  distDir: process.env.DEEDBOOK_BUILD_DIR || ".next",
  // `tsc` checks the types. Next rewrites a tsconfig unless it extends another, so it gets one of its own.
  typescript: { ignoreBuildErrors: true, tsconfigPath: "tsconfig.next.json" },
  // Next reaches an unbundled package by a symbolic link, which `npm pack` drops, and pino's threads cannot be bundled.
  // Pages write through the logger that the server made (lib/shared.ts), so pino's build without threads will do here.
  transpilePackages: ["pino"],
  turbopack: { resolveAlias: { pino: "pino/browser.js" } },
  allowedDevOrigins: ["127.0.0.1"],
  // Sends each title with its page. A streamed one comes late, and a screen reader meets a page with none.
  htmlLimitedBots: /.*/,
  agentRules: false,
  devIndicators: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  compiler: { runAfterProductionCompile: compressAssets },
  // With its styles inline, a page can be painted before any other file has come.
  experimental: { preloadEntriesOnStart: false, turbopackSourceMaps: false, inlineCss: true },
};

export default config;
