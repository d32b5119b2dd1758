import { setFlagsFromString } from "node:v8";
import { writesSettled } from "@/lib/server/core/write/queue";
import { firstUserLink } from "@/lib/server/features/access/first-user";
import { ssoSettings } from "@/lib/server/features/access/sso-settings";
import { outboundSettings } from "@/lib/server/features/notifications/settings";
import { config } from "@/lib/server/platform/config";
import { logger } from "@/lib/server/platform/logger";
import { beginStopping } from "@/lib/server/platform/stopping";
import { startJobs } from "@/lib/server/runtime/jobs/runner";
import { defineCommand } from "../command";
import { listen } from "../serve/http";
import { startPages } from "../serve/pages";
import { print } from "../terminal";

/** Under npm, Ctrl-C arrives twice, so later signals are ignored rather than left to kill the process. */
const stopSignal = (): Promise<string> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });

function greeting(link: string | undefined): string {
  const { publicUrl, home } = config();
  const ready = `\nDeedbook is ready at ${publicUrl}\nIts keys and checkpoints are in ${home}\n`;
  return link ? `${ready}\nOpen this link to create the first account. It works once.\n\n  ${link}\n` : ready;
}

export const commands = [
  defineCommand({
    name: "serve",
    summary: "Run the pages, the API and the background jobs, until stopped",
    options: { dev: { help: "compile pages as they are opened, from a checkout's source" } },
    async run({ caller, options, json }) {
      // A batch outlives a collection or two and then dies, which V8 mistakes for a long life. Trials lose a fifth to that.
      setFlagsFromString("--no-allocation-site-pretenuring");
      const stopped = stopSignal();
      const { host, port, publicUrl } = config();
      // Read now, so that a mistake in them stops the start and not a later sign-in or message.
      ssoSettings();
      outboundSettings();
      await caller();
      const pages = await startPages(options.dev);
      const http = await listen(host, port, pages.handle);
      const link = await firstUserLink();
      const stopJobs = startJobs();
      print(json ? JSON.stringify({ url: publicUrl, sign_in_url: link ?? null }) : greeting(link));

      logger.info({ signal: await stopped }, "stopping");
      beginStopping();
      await Promise.all([http.drain(), stopJobs()]);
      await writesSettled();
      await pages.close();
      return undefined;
    },
  }),
];
