import type { Result } from "@/sdk/src/contract";
import { type Attempt, isRead, isUnsettled, startOf } from "../action";
import { type LoggedEvent, msBetween, ofType, type Time } from "../envelope";
import { formatDuration } from "../words";
import { errorText, quoted, saying } from "./phrases";
import { type Deed, firstSaid, knownTime } from "./record";

/** An attempt with its own events. */
export interface Try {
  attempt: Attempt;
  /** Counted from 1. */
  number: number;
  events: LoggedEvent[];
}

/** Finds each attempt event's attempt. One with no id belongs to the latest that had none. */
export function triesOf({ action, events }: Deed): Map<LoggedEvent, Try> {
  const byKey = new Map(
    action.attempts.map((attempt, index): [string, Try] => [attempt.key, { attempt, number: index + 1, events: [] }]),
  );
  const tries = new Map<LoggedEvent, Try>();
  let anonymous: Try | undefined;
  for (const event of events.filter(ofType("tool.attempt.started", "tool.attempt.finished"))) {
    const { attempt_key, content_key, seq } = event.envelope;
    if (!attempt_key) anonymous = byKey.get(`#${content_key ?? seq}`) ?? anonymous;
    const found = attempt_key ? byKey.get(attempt_key) : anonymous;
    if (!found) continue;
    found.events.push(event);
    tries.set(event, found);
  }
  return tries;
}

/** When it began and ended, as far as that was recorded. */
export function spanOf({ attempt, events }: Try): { from: Time; to: Time | null } | null {
  if (!events.every(({ envelope }) => knownTime(envelope))) return null;
  return { from: startOf(attempt), to: attempt.finishedAt ?? null };
}

/** Why it was sent again, and what kept that from doing the same thing twice. */
function retryText({ attempt, events }: Try, previous: Attempt, { action }: Deed): string | undefined {
  const reason = firstSaid(events, "retry_reason");
  if (attempt.source === "gate" && reason) return `was sent ${reason}`;
  const given = reason ? ` (the reason given: ${quoted(reason, 120)})` : "";
  if (!previous.wasUnknown || isRead(action)) return reason && `was sent${given}`;
  if (previous.checkedAt !== undefined && previous.checkedAt <= startOf(attempt))
    return `was sent after a status check${given}`;
  const key = attempt.idempotencyDigest;
  if (key && key === previous.idempotencyDigest) return `was sent with the same idempotency key${given}`;
  return `was sent with no status check and ${key ? "a different" : "no"} idempotency key${given}`;
}

function resultText(one: Try, deed: Deed): string {
  const { attempt, events } = one;
  const finish = events
    .filter(ofType("tool.attempt.finished"))
    .findLast(({ envelope }) => envelope.result === attempt.result);
  if (!attempt.result) return deed.action.state === "started" ? "has not reported back." : "never reported back.";

  const span = spanOf(one);
  const ms = span?.to ? msBetween(span.from, span.to) : 0;
  const took = (word: string): string => (ms > 0 ? ` ${word} ${formatDuration(ms)}` : "");
  const status = finish?.envelope.http_status ? ` (HTTP ${finish.envelope.http_status})` : "";
  const error = errorText(finish?.detail?.error);
  const returned = attempt.reference ? ` and returned ${attempt.reference}` : "";
  const silence = attempt.leaseRanOut ? "did not report back" : `got no ${error || status ? "clear " : ""}answer`;
  const doubt = isRead(deed.action) ? "" : `, so its outcome ${isUnsettled(attempt) ? "is" : "was"} unknown`;
  const texts: Record<Result, string> = {
    succeeded: attempt.wasUnknown
      ? `first had no answer, then reported success${returned}`
      : `succeeded${took("in")}${returned}`,
    pending: `was accepted as pending${returned}`,
    not_accepted: `failed before the destination accepted it${status}`,
    rate_limited: `was told to wait and try again${status}`,
    rejected: `was rejected${status}`,
    timeout_unknown: `${silence}${took("in")}${status}${doubt}`,
  };
  const fix = finish?.detail?.fix;
  return [saying(texts[attempt.result], error, 200), fix && saying("The fix offered", fix, 200)]
    .filter(Boolean)
    .join(" ");
}

export function attemptText(one: Try, deed: Deed): string {
  const { attempts } = deed.action;
  const destination = firstSaid(one.events, "destination");
  const subject = `${attempts.length === 1 ? "The call" : `Attempt ${one.number}`}${destination ? ` to ${destination}` : ""}`;
  const previous = attempts[one.number - 2];
  const retry = previous && retryText(one, previous, deed);
  const lapse =
    (one.attempt.afterDenial && " It ran although it had been denied.") ||
    (one.attempt.afterExpiry && " Its approval had expired by then.") ||
    "";
  return `${retry ? `${subject} ${retry}. It` : subject} ${resultText(one, deed)}${lapse}`;
}
