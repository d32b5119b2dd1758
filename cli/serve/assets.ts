import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";

export const ASSETS_PATH = "/_next/static/";

/**
 * The built scripts, styles and fonts in `folder`, as the build compressed them. Next would compress each again for
 * every visitor, in the process that also serves the gate.
 */
export function assetsIn(folder: string): RequestListener {
  const files = serveStatic({
    root: folder,
    rewriteRequestPath: (path) => path.slice(ASSETS_PATH.length),
    precompressed: true,
    // Each is named by its content.
    onFound: (_, context) => context.header("cache-control", "public, max-age=31536000, immutable"),
  });
  return getRequestListener(new Hono().use(files).fetch);
}
