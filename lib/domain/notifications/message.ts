import { FINDING_TITLES } from "../finding-text";
import { formatMoney } from "../money";
import { clipped, listed, plural, toolName } from "../words";
import { type ActionData, type ErasureData, type FindingData, NOTICE_NAMES, type Notice } from "./notice";

/** A notice in words. Each string is one line of plain text, and may hold an agent's or a customer's words. */
export interface Message {
  title: string;
  lines: string[];
  link?: { label: string; url: string };
  footer: string;
}

/** With no line breaks, an agent's text cannot pose as a line of ours, or as a mail header. */
export const oneLine = (text: string, length: number): string =>
  clipped(text.replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim(), length);

export const minuteOf = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;

const subjectOf = ({ consequence, action }: ActionData): string | undefined =>
  consequence ?? (action && toolName(action));

function actionLines(data: ActionData): string[] {
  const { action, ids } = data;
  const facts = {
    Action: data.consequence,
    Amount: action?.amount && formatMoney(action.amount),
    Tool: action && toolName(action),
    Target: data.target,
    "Decide by": action?.state === "awaiting_approval" && action.expires_at && minuteOf(action.expires_at),
    "An admin must add an approver to": data.unstaffed && listed(data.unstaffed),
    Reason: data.reason,
    Input: JSON.stringify(data.input),
    "Action id": ids?.action_id,
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
}

function findingLine(finding: FindingData): string {
  const amount = finding.amount ? ` (${formatMoney(finding.amount)})` : "";
  return [FINDING_TITLES[finding.kind] + amount, subjectOf(finding)].filter(Boolean).join(": ");
}

function erasureLines({ erasure_id, messages }: ErasureData): string[] {
  if (messages.length === 0) return [`A customer's data was erased (${erasure_id}). You have nothing to delete here.`];
  return [
    `A customer's data was erased (${erasure_id}). Please delete these messages, and any copies of them:`,
    ...messages.map(({ id, sent_at }) => `${id}, sent ${minuteOf(sent_at)}`),
  ];
}

function wordsOf(notice: Notice): Omit<Message, "footer"> {
  const name = NOTICE_NAMES[notice.type];
  switch (notice.type) {
    case "finding.opened": {
      const { findings, more = 0, url } = notice.data;
      const lines = findings.map(findingLine);
      if (more > 0) lines.push(`And ${more} more.`);
      const title = findings.length === 1 ? `${name}: ${lines[0]}` : plural(findings.length + more, "new finding");
      return { title, lines, link: { label: "Open in Deedbook", url } };
    }
    case "pause.started":
    case "pause.resumed": {
      const { holds, then, limit, reason, url } = notice.data;
      const effect = then === "deny" ? "Each is denied" : "Each waits for a person";
      const lines = [
        notice.type === "pause.started" ? `${effect} until someone resumes.` : "New calls meet their rules again.",
        limit && `The limit "${limit}" had tripped the pause.`,
        reason && `Reason: ${reason}`,
      ].flatMap((line) => line || []);
      return { title: `${name}: ${holds}`, lines, link: { label: "Open in Deedbook", url } };
    }
    case "data.erased":
      return { title: name, lines: erasureLines(notice.data) };
    case "log.appended":
      throw new Error("Only a webhook can take the log stream.");
    case "destination.tested":
      return { title: name, lines: ["Deedbook can reach you here."], link: { label: "Open settings", ...notice.data } };
    default: {
      const label = notice.type.startsWith("approval.") ? "Review the request" : "Open in Deedbook";
      const title = [name, subjectOf(notice.data)].filter(Boolean).join(": ");
      return { title, lines: actionLines(notice.data), link: { label, url: notice.data.url } };
    }
  }
}

/** `id` is the delivery's. It is printed so that a deletion notice can name this message later. */
export const footerOf = (workspace: string, id: string): string => `Deedbook, workspace ${workspace}. Reference ${id}`;

export function toMessage(notice: Notice, id: string): Message {
  const { title, lines, link } = wordsOf(notice);
  const footer = footerOf(notice.workspace, id);
  return { title: oneLine(title, 140), lines: lines.map((line) => oneLine(line, 500)), link, footer };
}

export const mailText = ({ lines, link, footer }: Message): string =>
  [lines.join("\n"), link && `${link.label}:\n${link.url}`, footer].filter(Boolean).join("\n\n");
