import {
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { outboundSettings } from "../settings";
import { type Failure, TIMEOUT_MS } from "../store";

// Import this file only lazily, so that an install without Slack never loads its library.

const nothing = (): void => {};

/** The libraries would log whole payloads. Their errors are reported where they are caught. */
export const silent: Logger = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  setLevel: nothing,
  setName: nothing,
  getLevel: () => LogLevel.ERROR,
};

/** One try a call. Deliveries have retries of their own, which outlive the process. */
export const clientOptions = (stopping: AbortSignal): WebClientOptions => ({
  slackApiUrl: outboundSettings().slackApiUrl,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  timeout: TIMEOUT_MS,
  async fetch(url, init) {
    stopping.throwIfAborted();
    // `AbortSignal.any` would leave a trace of every call on a signal that lives as long as the process.
    const call = new AbortController();
    const abort = (): void => call.abort();
    init?.signal?.addEventListener("abort", abort);
    stopping.addEventListener("abort", abort);
    return await fetch(url, { ...init, signal: call.signal }).finally(() =>
      stopping.removeEventListener("abort", abort),
    );
  },
});

export const webClient = (token: string, stopping: AbortSignal): WebClient =>
  new WebClient(token, { ...clientOptions(stopping), logger: silent });

export interface SlackFailure extends Failure {
  /** Slack's name for the error. */
  code?: string;
  /** The call may have taken effect all the same. */
  inDoubt?: boolean;
}

const BAD_TOKEN = "Slack does not accept the token. It may be mistyped or revoked, or the app was uninstalled.";
const NOT_INVITED = "The app is not in that channel. Check the channel, and type /invite @Deedbook in it.";

const ADVICE: Record<string, string> = {
  invalid_auth: BAD_TOKEN,
  token_revoked: BAD_TOKEN,
  token_expired: BAD_TOKEN,
  account_inactive: BAD_TOKEN,
  missing_scope: "The token lacks a scope. The app token needs connections:write, and the bot token chat:write.",
  channel_not_found: NOT_INVITED,
  not_in_channel: NOT_INVITED,
  is_archived: "The channel is archived.",
};

const MAY_HAVE_WORKED = ["internal_error", "fatal_error"];
const PASSING = [...MAY_HAVE_WORKED, "service_unavailable", "request_timeout", "ratelimited", "rate_limited"];

export function failureOf(error: unknown): SlackFailure {
  if (error instanceof WebAPIRateLimitedError) {
    return { problem: "Slack asked for a pause (HTTP 429).", retryAfterS: error.retryAfter };
  }
  if (error instanceof WebAPIHTTPError) return { problem: `Slack answered HTTP ${error.statusCode}.`, inDoubt: true };
  if (!(error instanceof WebAPIPlatformError)) return { problem: "Slack could not be reached.", inDoubt: true };
  const code = error.data.error;
  // The library gives a body that is not JSON, such as a proxy's page, as the error's name.
  if (!/^[a-z_]{1,60}$/.test(code)) return { problem: "Slack's answer could not be read.", inDoubt: true };
  const problem = ADVICE[code] ?? `Slack answered ${code}.`;
  return { problem, code, final: !PASSING.includes(code), inDoubt: MAY_HAVE_WORKED.includes(code) };
}
