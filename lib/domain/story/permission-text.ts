import type { RefusalCode } from "@/sdk/src/contract";
import { groupsOf } from "../approvers";
import { type Cause, type Envelope, fieldsOf, keyInAlias, type LoggedEvent, msBetween, type Time } from "../envelope";
import { capitalize, formatDuration, listed, spaced } from "../words";
import { inWords, mentioned, quoted, saying } from "./phrases";
import { type Dossier, knownTime } from "./record";

/** On a report, `by` is only whoever imported it, and the approver may be unknown to this workspace. */
export function approverName(envelope: Envelope, { names }: Pick<Dossier, "names">): string | undefined {
  const { by, approver, source } = fieldsOf(envelope);
  if (source !== "reported") return names.get(by ?? approver?.id ?? "");
  if (approver?.id === undefined || keyInAlias(approver.id)) return undefined;
  return names.get(approver.id) ?? approver.id;
}

export function whoDid(envelope: Envelope, dossier: Dossier): string {
  const name = approverName(envelope, dossier);
  const { approver, source } = fieldsOf(envelope);
  if (name === undefined || source !== "reported") return name ?? "A person";
  return `A person, ${name}${approver?.role && approver.role !== "approver" ? ` (${approver.role})` : ""},`;
}

const DOUBTS: Partial<Record<Cause, string>> = {
  uncatalogued: "the tool is not in the catalogue",
  out_of_scope: "the agent does not hold the scope that the tool needs",
  paused: "such calls were paused",
  twin: "an action just like it had run or was running",
  similar_to_denied: "a similar action had just been denied",
  predecessor: "it follows a request that needed a person",
};

export function policyText({ envelope, detail }: LoggedEvent<"policy.decided">): string {
  const { decision, cause, policy_rule: rule, approvers = 1, source } = envelope;
  const group = listed(groupsOf(envelope));
  const people = `${approvers > 1 ? `${inWords(approvers)} people` : "a person"}${group ? ` in ${group}` : ""}`;
  const verb = { approved: "allowed it", denied: "denied it", approval_required: `asked for approval by ${people}` }[
    decision
  ];
  const decider = rule ? `The rule ${quoted(rule)}` : "The agent's own policy";
  if (source === "reported") return saying(`${decider} ${verb}`, detail?.reason);
  if (cause === "rule") return `${decider} ${verb}.`;
  const limit = cause === "limit" && envelope.limits?.find(({ id }) => id === rule);
  if (limit)
    return `The limit ${quoted(limit.id)} ${limit.passed ? "would have been exceeded" : "could not be checked"}, so the gate ${verb}.`;
  if (cause === "rule_failed") return `${decider} could not be evaluated, so the gate ${verb}.`;
  const byDefault = {
    approved: "no rule holds this call back",
    denied: "no rule allows this call",
    approval_required: "no rule allows this call without one",
  }[decision];
  return `The gate ${verb}, because ${(cause && DOUBTS[cause]) ?? byDefault}.`;
}

export function voteText(
  { envelope, detail }: LoggedEvent<"approval.granted" | "approval.denied">,
  dossier: Dossier,
  askedAt: Time | null,
): string {
  const at = knownTime(envelope);
  const waited = at && askedAt && at > askedAt ? ` after ${formatDuration(msBetween(askedAt, at))}` : "";
  const who = whoDid(envelope, dossier);
  const where = envelope.via ? ` in ${capitalize(envelope.via)}` : "";
  if (envelope.event_type === "approval.denied") {
    const category = envelope.reason_category && envelope.reason_category !== "other";
    return saying(
      `${who} denied it${where}${waited}${category ? ` (${spaced(envelope.reason_category ?? "")})` : ""}`,
      detail?.reason,
    );
  }
  const rule =
    envelope.source === "reported" && envelope.policy_rule ? `, under the rule ${quoted(envelope.policy_rule)}` : "";
  const twins = envelope.related_keys?.length ? ", having been shown the action like it" : "";
  return saying(`${who} approved it${where}${waited}${rule}${twins}`, detail?.reason);
}

export function invalidationText({ envelope, detail }: LoggedEvent<"approval.invalidated">, dossier: Dossier): string {
  if (!envelope.successor_key) return saying("Its approval was made void", detail?.reason);
  const cause = envelope.code === "edited" ? "An approver edited it" : "Its input changed";
  return `${cause}, so it was replaced by ${mentioned(dossier.mentions.get(envelope.successor_key))}.`;
}

const REFUSED_BECAUSE: Record<RefusalCode, string> = {
  already_completed: "it had already taken effect",
  attempt_in_progress: "another attempt was under way",
  check_status_first: "the last one may have taken effect, and a status check had to come first",
  review_required: "the last one may have taken effect, and a person had to look first",
  superseded: "the action had been replaced",
  denied: "the action was not allowed",
  stopped: "the action had ended",
  payload_changed: "its input was not the one proposed",
  approval_pending: "it had not been approved yet",
  approval_expired: "the approval had expired",
  possible_duplicate: "an action just like it had run or was running",
  too_early: "the destination had asked for a pause",
};

export function refusalText({ source, code = "" }: Envelope<"tool.attempt.refused">): string {
  const lead = source === "gate" ? "The gate refused an attempt" : "An attempt was refused";
  if (Object.hasOwn(REFUSED_BECAUSE, code)) return `${lead}, because ${REFUSED_BECAUSE[code as RefusalCode]}.`;
  return saying(lead, code);
}
