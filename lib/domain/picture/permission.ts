import { isRead } from "../action";
import { stillNeeded, wantedGroups } from "../approvers";
import { type LoggedEvent, ofType } from "../envelope";
import { approverName } from "../story/permission-text";
import { type Deed, type Dossier, flagsOn, ownEvents } from "../story/record";
import { undecidedText } from "../story/story";
import { formatCount, listed } from "../words";
import { type Figure, particulars } from "./figure";

const DECIDING = /^(policy\.decided|approval\..*|action\.(reopened|judged))$/;
const MOST_SEALS = 3;

type Look = Pick<Figure, "glyph" | "label" | "note"> & Partial<Figure>;

const initialsOf = (name: string): string =>
  (name.match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu) ?? []).slice(0, 2).join("").toUpperCase();

/** Those whose approval stands. A report may not say who it was. */
function approversOf(deed: Deed, dossier: Dossier): (string | undefined)[] {
  const grants = ownEvents(deed).filter(ofType("approval.granted"));
  return deed.action.permission.approvals.map(({ by }) => {
    const grant = grants.findLast(({ envelope }) => (envelope.approver?.id ?? "") === by);
    return grant && approverName(grant.envelope, dossier);
  });
}

function undecided({ action }: Deed): Look {
  if (isRead(action)) return { glyph: "nothing", label: "None needed", note: "It only reads" };
  if (action.verdict === "approved") return { glyph: "nothing", label: "None needed", note: "No rule asks for one" };
  if (action.verdict === undefined || action.kind === undefined)
    return { glyph: "nothing", label: "None recorded", note: undefined };
  const note = action.verdict === "denied" ? "The rules deny it" : "The rules ask for one";
  return { glyph: "missing", mood: "fault", label: "No approval", note };
}

function lookOf(deed: Deed, dossier: Dossier, events: LoggedEvent[]): Look {
  const { permission, denial, approvalUnused } = deed.action;
  const names = approversOf(deed, dossier);
  const missing = stillNeeded(permission);
  const by = `by ${listed(names.map((name) => name ?? "a person"))}`;
  const seals = names.slice(0, MOST_SEALS).map((name) => initialsOf(name ?? ""));
  const approved: Look = { glyph: "person", label: "Approved", note: by, seals };
  const ruler = permission.rule ? `by ${permission.rule}` : deed.action.gated ? "by the gate" : "by the agent's policy";
  const wasApproved = names.length > 0 && missing === 0;

  switch (permission.status) {
    case "undecided":
      return undecided(deed);
    case "approved":
      if (names.length > 0) return approved;
      if (events.length > 0) return { glyph: "rule", label: "Allowed", note: ruler };
      return { glyph: "rule", label: "Said to be approved", note: "Not by whom" };
    case "awaiting": {
      const groups = wantedGroups(permission);
      const progress = `${formatCount(names.length)} of ${formatCount(names.length + missing)} approvals`;
      return {
        glyph: "waiting",
        body: "dashed",
        mood: "waiting",
        label: names.length + missing > 1 ? progress : "Awaiting approval",
        note: groups.length > 0 ? `from ${listed(groups)}` : "A person must decide",
        seals: names.length + missing > 1 ? [...seals, ...Array(missing).fill(null)].slice(0, MOST_SEALS) : undefined,
      };
    }
    case "denied": {
      const vote = denial?.byPerson ? events.find(ofType("approval.denied")) : undefined;
      const note = vote ? `by ${approverName(vote.envelope, dossier) ?? "a person"}` : ruler;
      return { glyph: "stop", mood: "fault", label: wasApproved ? "Approved, then stopped" : "Denied", note };
    }
    case "expired":
      if (wasApproved) return { ...approved, alarm: approvalUnused ? "Expired unused" : "Since expired" };
      return {
        glyph: "expired",
        label: "Expired",
        note: permission.needsPerson ? "Not approved in time" : "Never run",
      };
    case "invalidated":
      if (wasApproved) return { ...approved, alarm: "Since void" };
      return { glyph: "replaced", label: "Replaced", note: "by a changed request" };
  }
}

/** Where "may it run?" stands, as one step. Its detail has the history. */
export function permissionFigure(deed: Deed, dossier: Dossier): Figure {
  const { action } = deed;
  const events = deed.events.filter(({ envelope }) => DECIDING.test(envelope.event_type));
  const version = ownEvents(deed)
    .filter(ofType("policy.decided"))
    .findLast(({ envelope }) => envelope.policy_version)?.envelope.policy_version;
  const sidesteps = flagsOn(dossier, deed).some(({ kind, related }) => kind === "denial_bypassed" && related);
  const isDecided = events.some(({ envelope }) => envelope.event_type !== "action.judged");
  return {
    id: `approval-${action.firstSeq}`,
    body: "box",
    mood: "plain",
    alarm: sidesteps ? "Goes round a denial" : undefined,
    seqs: events.map(({ envelope }) => envelope.seq),
    says: isDecided ? [] : [undecidedText(deed)],
    particulars: particulars(
      ["Rule or limit", action.permission.rule],
      ["Policy version", version],
      ["Good until", action.permission.expiresAt, "time"],
    ),
    ...lookOf(deed, dossier, events),
  };
}
