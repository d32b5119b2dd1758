import type { NextConfig } from "next";

const config: NextConfig = {
  distDir: process.env.DEEDBOOK_BUILD_DIR || ".next",
  // `tsc` checks the types. Next rewrites a tsconfig unless it extends another, so it gets one of its own.
  typescript: { ignoreBuildErrors: true, tsconfigPath: "tsconfig.next.json" },
  // The server outside Next has these loaded already.
  serverExternalPackages: ["postgres", "pino", "prom-client"],
  allowedDevOrigins: ["127.0.0.1"],
  agentRules: false,
  devIndicators: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  experimental: { preloadEntriesOnStart: false },
};

export default config;
