import type { RefusalCode, Result } from "@/sdk/src/contract";
import { type Attempt, isRead } from "../action";
import { valueAt } from "../collections";
import { fieldsOf, type LoggedEvent, msBetween, ofType } from "../envelope";
import { isBlind } from "../findings";
import { HASH_FIELDS } from "../fold-permission";
import { changesBetween, type FieldChange, fieldsOf as leavesOf } from "../input-fields";
import { spanOf, type Try, triesOf } from "../story/attempt-text";
import { type Deed, type Dossier, firstSaid, flagsOn, ownEvents } from "../story/record";
import { formatCount, formatDuration, spaced } from "../words";
import { FAINT, type Figure, particulars, SOLID, type Tie, type Tied } from "./figure";

/** An attempt, or a run of refusals for one reason. */
export interface Sent extends Tied {
  attempt?: Attempt;
  /** The checks and resolutions between it and the next attempt. */
  checks: LoggedEvent[];
}

const MOST_CHANGES = 12;
const BROKEN: Tie = { line: "broken", mood: "fault" };

/** The hash that the approval bound, and this event's, if they differ. */
function otherHash(deed: Deed, event: LoggedEvent): [bound: string, sent: string] | undefined {
  const sent = fieldsOf(event.envelope);
  if (!(deed.action.hashMismatch || sent.code === "payload_changed")) return undefined;
  if (deed.action.gated && sent.source === "reported") return undefined;
  const own = ownEvents(deed);
  const binding = own
    .slice(0, own.indexOf(event))
    .filter(ofType("action.proposed", "policy.decided", "approval.granted"));
  for (const field of HASH_FIELDS) {
    const bound = binding.findLast(({ envelope }) => envelope[field] !== undefined)?.envelope[field];
    if (bound !== undefined && sent[field] !== undefined && bound !== sent[field]) return [bound, sent[field]];
  }
  return undefined;
}

/** The gate keeps a changed input on the successor, and a report on the attempt. */
function changesIn(deed: Deed, dossier: Dossier, events: LoggedEvent[]): FieldChange[] | undefined {
  const { successorKey, unhashed } = deed.action;
  const successor = successorKey && dossier.deeds.find(({ action }) => action.key === successorKey);
  const was = firstSaid(ownEvents(deed), "input");
  const now = firstSaid(successor ? ownEvents(successor) : events, "input");
  if (was === undefined || now === undefined) return undefined;
  const isShort = (change: FieldChange): boolean => JSON.stringify(change).length < 1000;
  return changesBetween(leavesOf(was, unhashed), leavesOf(now, unhashed)).filter(isShort).slice(0, MOST_CHANGES);
}

/** Breaks the link to a step that came with another input than the one approved. */
function withHashChecked(sent: Sent, deed: Deed, dossier: Dossier, events: LoggedEvent[]): Sent {
  const [hashes] = events.map((event) => otherHash(deed, event)).filter((pair) => pair !== undefined);
  if (!hashes) return sent;
  const compared = particulars(["Hash approved", hashes[0], "id"], ["Hash sent", hashes[1], "id"]);
  const figure: Figure = {
    ...sent.figure,
    alarm: sent.attempt ? "Input changed" : undefined,
    says: ["Its input was not the one that had been put up for approval."],
    changes: changesIn(deed, dossier, events),
    particulars: [...compared, ...(sent.figure.particulars ?? [])],
  };
  return { ...sent, figure, tie: BROKEN };
}

const ENDINGS: Record<Result, Pick<Figure, "glyph" | "body" | "mood"> & { word: string }> = {
  succeeded: { glyph: "sent", body: "box", mood: "plain", word: "Succeeded" },
  pending: { glyph: "unknown", body: "dashed", mood: "doubt", word: "Accepted, not final" },
  timeout_unknown: { glyph: "unknown", body: "dashed", mood: "doubt", word: "No answer" },
  not_accepted: { glyph: "failed", body: "box", mood: "fault", word: "Not accepted" },
  rate_limited: { glyph: "failed", body: "box", mood: "fault", word: "Told to wait" },
  rejected: { glyph: "failed", body: "box", mood: "fault", word: "Rejected" },
};

function trespassOf({ attempt, number }: Try, deed: Deed, dossier: Dossier): string | undefined {
  if (attempt.afterDenial) return "Ran although denied";
  if (attempt.afterExpiry) return "Ran after expiry";
  const unapproved = number === 1 && flagsOn(dossier, deed).some(({ kind }) => kind === "missing_approval");
  return unapproved ? "Ran unapproved" : undefined;
}

function attemptSent(one: Try, deed: Deed, dossier: Dossier): Sent {
  const { attempt, number, events } = one;
  const { action } = deed;
  const unreported = { ...ENDINGS.timeout_unknown, word: action.state === "started" ? "Running" : "Never reported" };
  const { word, ...look } = attempt.result ? ENDINGS[attempt.result] : unreported;
  const span = spanOf(one);
  const ms =
    span?.to && (attempt.result === "succeeded" || attempt.result === "timeout_unknown")
      ? msBetween(span.from, span.to)
      : 0;
  const previous = action.attempts[number - 2];
  const trespass = trespassOf(one, deed, dossier);
  const figure: Figure = {
    id: `attempt-${events[0]?.envelope.seq}`,
    ...look,
    label: action.attempts.length > 1 ? `Attempt ${formatCount(number)}` : "Attempt",
    note: ms > 0 ? `${word} in ${formatDuration(ms).replace(" ", "\u00a0")}` : word,
    alarm: trespass ?? (previous && !isRead(action) && isBlind(previous, attempt) ? "Blind retry" : undefined),
    seqs: events.map(({ envelope }) => envelope.seq),
    particulars: particulars(
      ["Attempt", firstSaid(events, "attempt_id"), "id"],
      ["Job", firstSaid(events, "job_id"), "id"],
      ["Outside request", firstSaid(events, "external_request_id"), "id"],
      ["Idempotency key", firstSaid(events, "idempotency_key"), "id"],
      ["Credential", firstSaid(events, "credential_id"), "id"],
      ["HTTP status", attempt.httpStatus],
    ),
  };
  const tie: Tie = trespass ? { line: "solid", mood: "fault", mark: "alarm" } : SOLID;
  return withHashChecked({ figure, tie, attempt, checks: [] }, deed, dossier, events);
}

const REFUSED_AS: Record<RefusalCode, string> = {
  already_completed: "Already done",
  attempt_in_progress: "Another was running",
  check_status_first: "Check the status first",
  review_required: "A person must look first",
  superseded: "It had been replaced",
  denied: "It was not allowed",
  stopped: "It had ended",
  payload_changed: "Its input had changed",
  approval_pending: "Not approved yet",
  approval_expired: "The approval had expired",
  possible_duplicate: "It may be a duplicate",
  too_early: "Too early",
};

function refusalSent(event: LoggedEvent<"tool.attempt.refused">, deed: Deed, dossier: Dossier): Sent {
  const { seq, code = "", source } = event.envelope;
  const figure: Figure = {
    id: `attempt-${seq}`,
    glyph: "stop",
    body: "box",
    mood: "fault",
    label: source === "gate" ? "Stopped by the gate" : "Refused",
    note: Object.hasOwn(REFUSED_AS, code) ? REFUSED_AS[code as RefusalCode] : spaced(code),
    seqs: [seq],
  };
  return withHashChecked({ figure, tie: { line: "stop", mood: "fault" }, checks: [] }, deed, dossier, [event]);
}

/** Everything that was sent, or that the gate kept from being sent, in order. */
export function sentIn(deed: Deed, dossier: Dossier): Sent[] {
  const tries = triesOf(deed);
  const all: Sent[] = [];
  let lastAttempt: Sent | undefined;
  let lastRefusal = "";
  for (const event of deed.events) {
    const one = tries.get(event);
    if (one?.events[0] === event) {
      lastAttempt = attemptSent(one, deed, dossier);
      all.push(lastAttempt);
      lastRefusal = "";
    } else if (ofType("tool.attempt.refused")(event)) {
      const { seq, source, code, input_hash } = event.envelope;
      const refusal = `${source} ${code} ${input_hash}`;
      const run = refusal === lastRefusal ? all.at(-1)?.figure : undefined;
      if (run) run.count = run.seqs.push(seq);
      else all.push(refusalSent(event, deed, dossier));
      lastRefusal = refusal;
    } else if (ofType("status.checked", "action.resolved")(event)) lastAttempt?.checks.push(event);
  }
  return all;
}

/** What stands in the attempts' place when there is none. */
export function unsent(deed: Deed, dossier: Dossier): Sent {
  const { action } = deed;
  const base = { id: `attempt-${action.firstSeq}`, glyph: "nothing", body: "bare", mood: "plain" } as const;
  const untried = (label: string, says: string, tie?: Tie): Sent => ({
    figure: { ...base, label, seqs: [], says: [says] },
    tie,
    checks: deed.events.filter(ofType("status.checked", "action.resolved")),
  });
  if (action.effects.length > 0) return untried("None recorded", "Its effect is on record, but no attempt.", FAINT);
  if (action.state === "superseded") {
    const successor = valueAt(dossier.mentions, action.successorKey);
    const replaced = untried("Never tried", "It was replaced before any attempt.", successor && BROKEN);
    return { ...replaced, figure: { ...replaced.figure, changes: changesIn(deed, dossier, []) } };
  }
  if (action.state === "denied" || action.state === "expired") {
    const mood = action.state === "denied" ? "fault" : "plain";
    return untried("Never tried", "No attempt is on record.", { line: "stop", mood });
  }
  return untried("Not tried yet", "No attempt is on record.", FAINT);
}
