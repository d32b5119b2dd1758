import type { RequestListener } from "node:http";
import next from "next";
import { packageRoot } from "@/lib/package-root";
import { config } from "@/lib/server/config";

export interface Pages {
  handle: RequestListener;
  close(): Promise<void>;
}

export async function startPages(dev: boolean): Promise<Pages> {
  const { host, port, publicUrl } = config();
  Object.assign(process.env, { NEXTAUTH_URL: publicUrl, NEXT_TELEMETRY_DISABLED: "1" });
  const app = next({ dev, dir: packageRoot, hostname: host, port });
  await app.prepare();
  return { handle: app.getRequestHandler(), close: () => app.close() };
}
