import { existsSync } from "node:fs";
import { findProgram } from "@/db/cluster/packages";

const MAC_APPS = ["Google Chrome", "Chromium"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** The machine's own Chromium, since Playwright's download needs the internet. */
export const findBrowser = (): string | undefined =>
  process.env.CHROMIUM_PATH ??
  ["chromium", "chromium-browser", "google-chrome"].map(findProgram).find(Boolean) ??
  MAC_APPS.find((path) => existsSync(path));
