import { test } from "@playwright/test";
import { newTokens } from "../support/slack/server";

/** A new app in the stand-in that Playwright runs. `ask` calls one of its methods, such as `click`. */
export function newSlackApp() {
  test.skip(Boolean(process.env.DEEDBOOK_TEST_URL), "A server that was started by hand would call the real Slack.");
  const { id, tokens } = newTokens();
  async function ask(deed: string, ...args) {
    const url = new URL(`/users/${id}/${deed}`, process.env.DEEDBOOK_SLACK_API_URL);
    const { result, error } = await (await fetch(url, { method: "POST", body: JSON.stringify(args) })).json();
    if (error) throw new Error(error);
    return result;
  }
  return { tokens, ask };
}
