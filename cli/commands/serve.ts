import { config } from "@/lib/server/config";
import { startJobs } from "@/lib/server/jobs/runner";
import { defineCommand } from "../command";
import { listen } from "../serve/http";

/** Under npm, Ctrl-C arrives twice, so later signals are ignored rather than left to kill the process. */
const stopSignal = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });

export const commands = [
  defineCommand({
    name: "serve",
    summary: "Runs the pages, the API and the background jobs, until it is stopped.",
    options: { dev: { help: "compile pages as they are opened, from a checkout's source" } },
    async run({ caller, options }) {
      Object.assign(process.env, { NODE_ENV: options.dev ? "development" : "production" });
      const stopped = stopSignal();
      const { host, port, publicUrl } = config();
      const starting = import("../serve/pages").then(({ startPages }) => startPages(options.dev));
      const [pages] = await Promise.all([starting, caller()]);
      const http = await listen(host, port, pages.handle);
      const stopJobs = startJobs();
      console.log(`Deedbook is ready at ${publicUrl}`);

      await stopped;
      await Promise.all([http.drain(), stopJobs()]);
      await pages.close();
      return undefined;
    },
  }),
];
