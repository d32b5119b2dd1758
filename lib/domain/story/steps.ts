import type { Source } from "@/sdk/src/contract";
import { valueAt } from "../collections";
import {
  type ActionEventType,
  isActionEvent,
  isStaffEvent,
  type LogEventType,
  type LoggedEvent,
  type StaffEventType,
  type Time,
} from "../envelope";
import { retractedIn } from "../fold";
import { toolName } from "../words";
import { attemptText, spanOf, type Try, triesOf } from "./attempt-text";
import { judgementText, recordText } from "./grounds-text";
import { invalidationText, policyText, refusalText, voteText, whoDid } from "./permission-text";
import { agentName, mentioned, nounOf, saying, theAgent } from "./phrases";
import { type Deed, type Dossier, isErased, knownTime } from "./record";
import { STAFF_DEEDS } from "./staff-deeds";

export type Phase = "intent" | "decision" | "attempt" | "check" | "effect" | "receipt" | "message" | "handoff" | "note";

/** `doubt` is pending or unknown, `fault` is failed or refused, and `proof` is confirmed from outside. */
export type Mood = "plain" | "waiting" | "doubt" | "fault" | "proof";

/** One thing that happened, in a sentence. An attempt's start and finish are one step. */
export interface Step {
  phase: Phase;
  mood: Mood;
  text: string;
  source: Source;
  /** The events behind it. */
  seqs: number[];
  /** Null when no time was recorded. */
  at: Time | null;
  /** When a step that lasts ended. Null while it is open. */
  until?: Time | null;
  /** Another action that it speaks of. */
  see?: string;
}

type Told = Pick<Step, "phase" | "text"> & Partial<Step>;

const toStep = ({ envelope }: LoggedEvent, told: Told): Step => ({
  mood: "plain",
  source: envelope.source,
  seqs: [envelope.seq],
  at: knownTime(envelope),
  ...told,
});

function proposalStep({ action }: Deed, dossier: Dossier): Told {
  const { supersedesKey, compensatesKey } = action;
  const other = valueAt(dossier.mentions, compensatesKey ?? supersedesKey);
  const link =
    (compensatesKey && `, to correct ${mentioned(other)}`) ||
    (supersedesKey && `, in place of ${mentioned(other)}`) ||
    "";
  return {
    phase: "intent",
    text: `${theAgent(action.agent)} proposed a call to ${toolName(action)}${link}.`,
    see: other?.id,
  };
}

function attemptStep(one: Try, deed: Deed): Told {
  const span = spanOf(one);
  const { result = "pending", source } = one.attempt;
  const unclear = result === "pending" || result === "timeout_unknown";
  return {
    phase: "attempt",
    mood: result === "succeeded" ? "plain" : unclear ? "doubt" : "fault",
    text: attemptText(one, deed),
    source,
    seqs: one.events.map(({ envelope }) => envelope.seq),
    at: span?.from ?? null,
    until: span?.to,
  };
}

function checkStep(
  { envelope, detail }: LoggedEvent<"status.checked" | "action.resolved">,
  { action }: Deed,
  dossier: Dossier,
): Told {
  const { external_reference: reference, settles_at, frees } = envelope;
  const found = reference ? ` (${reference})` : "";
  const tooSoon = settles_at && !frees ? ", but came too soon to rule it out" : "";
  const who = envelope.source === "person" ? whoDid(envelope, dossier) : "Someone";
  const corrects = envelope.event_type === "action.resolved" && envelope.corrects_seq !== undefined;
  const recorded = `${who} ${corrects ? "corrected the earlier word" : "looked"}, and recorded`;
  const [mood, text] = (
    {
      found: ["proof", `A status check found the ${nounOf(action)}${found}`],
      not_found: ["plain", `A status check found no such ${nounOf(action)}${tooSoon}`],
      unavailable: ["doubt", "A status check got no answer either"],
      happened: ["proof", `${recorded} that it did happen${found}`],
      did_not_happen: ["plain", `${recorded} that it did not happen`],
    } as const
  )[envelope.event_type === "status.checked" ? envelope.status : envelope.resolution];
  return { phase: "check", mood, text: saying(text, detail?.reason) };
}

function effectStep(
  { envelope, detail }: LoggedEvent<"effect.confirmed" | "effect.reversed">,
  { action, events }: Deed,
): Told {
  const reference = envelope.external_reference;
  const effect = `${nounOf(action)}${reference ? ` ${reference}` : ""}`;
  const byProvider = envelope.source === "provider";
  if (byProvider && retractedIn(events.map((event) => event.envelope)).includes(envelope.seq)) {
    const said = envelope.event_type === "effect.reversed" ? "had failed" : "was paid";
    return {
      phase: "note",
      text: `A statement was taken to say that the ${effect} ${said}. That was since taken back.`,
    };
  }
  if (envelope.event_type === "effect.reversed") {
    const lead = byProvider ? `The provider reversed the ${effect}` : `The ${effect} was reversed`;
    return { phase: "effect", mood: "fault", text: saying(lead, detail?.reason) };
  }
  const index = action.attempts.findIndex(({ key }) => key === envelope.attempt_key);
  const surprise =
    action.attempts[index]?.result === "timeout_unknown" ? `, so attempt ${index + 1} had taken effect after all` : "";
  const lead = byProvider ? `The provider confirmed the ${effect}` : `The ${effect} was confirmed`;
  return { phase: "effect", mood: "proof", text: saying(lead + surprise, detail?.reason) };
}

function staffStep({ envelope, detail }: LoggedEvent<StaffEventType>, dossier: Dossier): Told | undefined {
  if (envelope.event_type === "approval.escalated") {
    return { phase: "decision", text: "Nobody had answered, so the request was escalated." };
  }
  const did = STAFF_DEEDS[envelope.event_type];
  return did ? { phase: "note", text: saying(`${whoDid(envelope, dossier)} ${did}`, detail?.reason) } : undefined;
}

const ENDS_A_WAIT = /^(approval\.(granted|denied|expired|invalidated)|policy\.decided)$/;

/** A report may hold no request for approval. Then the wait ran from the proposal to the vote. */
function reportedWait(next: LoggedEvent | undefined): Partial<Step> {
  const until = next && /^approval\.(granted|denied)$/.test(next.envelope.event_type) && knownTime(next.envelope);
  return until ? { mood: "waiting", until } : {};
}

function decisionStep(event: LoggedEvent<"policy.decided">, later: () => LoggedEvent[]): Told {
  const text = policyText(event) + recordText(event);
  const { decision } = event.envelope;
  if (decision !== "approval_required")
    return { phase: "decision", mood: decision === "denied" ? "fault" : "plain", text };
  const answer = later().find(({ envelope }) => ENDS_A_WAIT.test(envelope.event_type));
  return { phase: "decision", mood: "waiting", text, until: answer ? knownTime(answer.envelope) : null };
}

/** Everything that happened to an action, in order. */
export function stepsOf(deed: Deed, dossier: Dossier): Step[] {
  const tries = triesOf(deed);
  let askedAt: Time | null = null;

  function tell(event: LoggedEvent, index: number): Told | undefined {
    const { envelope, detail } = event;
    if (!isActionEvent(envelope)) return noteText({ envelope, detail }, dossier);
    switch (envelope.event_type) {
      case "tool.attempt.started":
      case "tool.attempt.finished": {
        const one = tries.get(event);
        return one?.events[0] === event ? attemptStep(one, deed) : undefined;
      }
      case "action.proposed":
        askedAt ??= knownTime(envelope);
        return { ...proposalStep(deed, dossier), ...reportedWait(deed.events[index + 1]) };
      case "policy.decided":
        askedAt = knownTime(envelope);
        return decisionStep({ envelope, detail }, () => deed.events.slice(index + 1));
      case "approval.granted": {
        const unheard =
          deed.action.gated && envelope.source === "reported"
            ? " That was only reported, so the gate did not count it."
            : "";
        return { phase: "decision", text: voteText({ envelope, detail }, dossier, askedAt) + unheard };
      }
      case "approval.denied":
        return { phase: "decision", mood: "fault", text: voteText({ envelope, detail }, dossier, askedAt) };
      case "approval.withdrawn":
        return {
          phase: "decision",
          text: saying(`${whoDid(envelope, dossier)} withdrew their approval`, detail?.reason),
        };
      case "approval.expired":
        return {
          phase: "decision",
          text: deed.action.approvalUnused ? "The approval expired unused." : "The time for approval ran out.",
        };
      case "approval.invalidated":
        return {
          phase: "decision",
          text: invalidationText({ envelope, detail }, dossier),
          see: valueAt(dossier.mentions, envelope.successor_key)?.id,
        };
      case "action.reopened":
        return {
          phase: "decision",
          text: `${envelope.by ? whoDid(envelope, dossier) : "The agent"} asked for a fresh decision.`,
        };
      case "action.judged":
        // An earlier verdict rested on less than is now known.
        if (envelope.as_of !== deed.action.judgement?.as_of) return undefined;
        return { phase: "note", text: judgementText({ envelope, detail }) };
      case "action.classified":
        return { phase: "note", text: "A later tool catalogue said what kind of call this is." };
      case "tool.attempt.refused":
        return { phase: "attempt", mood: "fault", text: refusalText(envelope) };
      case "status.checked":
      case "action.resolved":
        return checkStep({ envelope, detail }, deed, dossier);
      case "effect.confirmed":
      case "effect.reversed":
        return effectStep({ envelope, detail }, deed);
      case "effect.retracted":
        return {
          phase: "note",
          text: saying(`${whoDid(envelope, dossier)} took back what a statement had said`, detail?.reason),
        };
      case "receipt.issued": {
        const reference = envelope.external_reference ? ` for ${envelope.external_reference}` : "";
        return { phase: "receipt", text: saying(`The customer was given a receipt${reference}`, detail?.text) };
      }
      default:
        return envelope satisfies never;
    }
  }

  return deed.events.flatMap((event, index) => {
    const told = tell(event, index);
    return told ? [toStep(event, told)] : [];
  });
}

const SPEAKERS = { customer: "The customer wrote", agent: "The agent wrote", operator: "A member of staff wrote" };

type Note = LoggedEvent<Exclude<LogEventType, ActionEventType>>;

function noteText(event: Note, dossier: Dossier): Told | undefined {
  const { envelope, detail } = event;
  if (isStaffEvent(envelope)) return staffStep({ envelope, detail }, dossier);
  switch (envelope.event_type) {
    case "message.recorded": {
      const lead = SPEAKERS[envelope.role ?? "agent"];
      return {
        phase: "message",
        text: isErased(event) ? `${lead} a message, since erased.` : saying(lead, detail?.text),
      };
    }
    case "handoff.recorded": {
      const scopes = envelope.scopes?.length ? `, limited to ${envelope.scopes.join(", ")}` : "";
      const lead = `${theAgent(envelope.agent)} handed the work to ${agentName(envelope.to_agent) ?? "another agent"}`;
      return { phase: "handoff", text: saying(lead + scopes, detail?.reason) };
    }
    case "trace.annotated": {
      const model = envelope.agent?.model ? ` on the model ${envelope.agent.model}` : "";
      return { phase: "note", text: `${theAgent(envelope.agent)} ran${model}.` };
    }
    default:
      return envelope satisfies never;
  }
}

/** A message, a handoff or another event that belongs to no action, unless it is none of a trace's business. */
export function noteStep({ envelope, detail }: LoggedEvent, dossier: Dossier): Step | undefined {
  const told = isActionEvent(envelope) ? undefined : noteText({ envelope, detail }, dossier);
  return told && toStep({ envelope, detail }, told);
}
