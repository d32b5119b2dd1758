import type { WebClient } from "@slack/web-api";
import type { SlackFailure } from "./web-client";

export type Called<T> = { answer: T; failure?: undefined } | { answer?: undefined; failure: SlackFailure };

/** Makes one call to Slack's Web API, and loads the library if this is the first. */
export async function callSlack<T>(
  token: string,
  stopping: AbortSignal,
  call: (client: WebClient) => Promise<T>,
): Promise<Called<T>> {
  const { webClient, failureOf } = await import("./web-client");
  try {
    return { answer: await call(webClient(token, stopping)) };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}
