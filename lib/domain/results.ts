import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";

const TIMEOUT = /time[d\s_-]{0,2}out|deadline[\s_]?exceeded/;
const LOST_CONNECTION =
  /(?:connection|socket)[\s\w]{0,20}?(?:reset|closed|lost|aborted|dropped|error|hang up)|lost connection|econnreset|econnaborted|epipe|broken pipe|network error|disconnected/;
// A bare 5xx number is as likely to be a price or an id, so it needs a word that makes it a status.
const SERVER_FAULT =
  /(?:https?(?:\/[\d.]+)?|status(?:[\s_]?code)?|error|code|returned|responded with)[\s:="'([]{0,4}5\d\d(?![\w-]|[.,]\d)|^5\d\d$|\b5xx\b|(?:internal\s?)?server\s?error|bad\s?gateway|service\s?unavailable/;

const UNCLEAR = new RegExp([TIMEOUT, LOST_CONNECTION, SERVER_FAULT].map((pattern) => pattern.source).join("|"), "i");

/** What an error's text says of the call: one that speaks of a timeout, a lost connection or a 5xx may have run. */
export const resultOfError = (text: string): "timeout_unknown" | "rejected" =>
  UNCLEAR.test(text) ? "timeout_unknown" : "rejected";

const PLAIN_REFUSAL =
  /input validation|invalid (?:argument|param|input|amount)|not found|no such|does not exist|not (?:allowed|permitted|eligible)|denied|forbidden|unauthori[sz]ed|insufficient|declined|exceeds/i;

/** Whether an error's text is of a kind that tools give before they act. */
export const isPlainRefusal = (text: string): boolean => PLAIN_REFUSAL.test(text);

/** A result that has the tool's word for a failure as its `status`, unless that is what the call asked to set. */
export function hasFailedStatus(tool: string, { input, output }: { input?: Json; output?: Json }): boolean {
  const hasFailed =
    isJsonObject(output) && typeof output.status === "string" && /^fail(?:ed|ure)$/i.test(output.status);
  return (
    hasFailed && !/fail/i.test(tool) && !(isJsonObject(input) && Object.values(input).includes(output.status as string))
  );
}

/** Whether an error holds one of the phrases by which its tool says that it did nothing. */
export function isListedRefusal(phrases: readonly string[] | undefined, error: Json | undefined): boolean {
  if (!phrases || error === undefined) return false;
  const text = (typeof error === "string" ? error : JSON.stringify(error)).toLowerCase();
  return phrases.some((phrase) => text.includes(phrase.toLowerCase()));
}
