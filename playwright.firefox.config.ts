import { defineConfig } from "@playwright/test";
import { findProgram } from "./db/cluster/packages";
import chromium from "./playwright.config";

const executablePath = process.env.FIREFOX_PATH ?? ["firefox-esr", "firefox"].map(findProgram).find(Boolean);
if (!executablePath) throw new Error("Install Firefox (on Debian, firefox-esr), or set FIREFOX_PATH.");

/** The machine's own Firefox, over WebDriver BiDi, on the specs that cover the main pages. */
export default defineConfig(chromium, {
  testMatch: /\/(every-screen|approvals|explain|findings|finance|search|workspaces)\.spec\.ts$/,
  use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath } },
});
