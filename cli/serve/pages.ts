import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { format } from "node:util";
import { packageRoot } from "@/lib/package-root";
import { guardPage } from "@/lib/server/features/access/headers";
import { config } from "@/lib/server/platform/config";
import { logger } from "@/lib/server/platform/logger";
import { ASSETS_PATH, assetsIn } from "./assets";

export interface Pages {
  handle: RequestListener;
  close(): Promise<void>;
}

const buildFolder = (): string => join(packageRoot, process.env.DEEDBOOK_BUILD_DIR || ".next");

/** Handed over as Next's standalone server does it. Otherwise Next loads its compiler, to read next.config.ts. */
function adoptBuiltConfig(): void {
  const file = join(buildFolder(), "required-server-files.json");
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(JSON.parse(readFileSync(file, "utf8")).config);
}

/** Next and next-auth print to the console, where what a page throws would be neither JSON nor redacted. */
function sendConsoleToLog(): void {
  console.log = (...parts: unknown[]) => logger.debug(format(...parts));
  console.warn = (...parts: unknown[]) => logger.warn(format(...parts));
  console.error = (...parts: unknown[]) => {
    const err = parts.find((part) => part instanceof Error);
    logger.error({ err }, err ? "a page failed" : format(...parts));
  };
}

/**
 * Next replaces `Date` with a wrapper that only its Cache Components use. The CEL library is loaded by then, and knows a
 * timestamp by its constructor, so no rule could read a time.
 */
function keepDate(): void {
  const own = Date;
  Object.defineProperty(globalThis, "Date", {
    get: () => own,
    set: () => {
      own.prototype.constructor = own;
    },
  });
}

export async function startPages(dev: boolean): Promise<Pages> {
  const { host, port, publicUrl } = config();
  Object.assign(process.env, {
    NODE_ENV: dev ? "development" : "production",
    NEXTAUTH_URL: publicUrl,
    NEXT_TELEMETRY_DISABLED: "1",
  });
  if (!dev) {
    adoptBuiltConfig();
    sendConsoleToLog();
  }
  keepDate();
  const { default: next } = await import("next");
  const app = next({ dev, dir: packageRoot, hostname: host, port });
  await app.prepare();
  const render = app.getRequestHandler();
  const assets = dev ? render : assetsIn(join(buildFolder(), "static"));
  return {
    handle: (request, response) =>
      guardPage(request, response) || (request.url?.startsWith(ASSETS_PATH) ? assets : render)(request, response),
    close: () => app.close(),
  };
}
