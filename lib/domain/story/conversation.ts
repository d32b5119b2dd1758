import type { MessageRole } from "@/sdk/src/contract";
import { isRead } from "../action";
import type { LoggedEvent, Time } from "../envelope";
import { compareEvents } from "../order";
import { type ActionLine, interleave, isDeed, lineOf, loneLineOf } from "./line";
import { changedText, verdictOf } from "./outcome";
import { changesIn, type Deed, type Dossier, isMessageFrom, isUnclassified, knownTime, sumOf } from "./record";
import { type Reply, replyFor } from "./reply";
import { noteStep } from "./steps";

export interface Message {
  seq: number;
  /** A handoff is shown among the messages. */
  role: MessageRole | "handoff";
  /** Null once erased. */
  text: string | null;
  at: Time | null;
  /** Its event was too large to load with the page. */
  leftOut?: boolean;
}

/** From one customer message up to the next. */
export interface Turn {
  seq: number;

  messages: Message[];
  changes: ActionLine[];
  reads: ActionLine[];
}

/** What the agent said of an action, next to what is confirmed. */
interface Comparison extends ActionLine {
  /** The receipt, or else the agent's next message. Null if there is neither, or once erased. */
  said: string | null;
  verdict: string;
  confirmed: string;
  reply: Reply;
}

function messageOf(event: LoggedEvent, dossier: Dossier): Message | undefined {
  const { envelope, detail, leftOutBytes } = event;
  const { seq } = envelope;
  const at = knownTime(envelope);
  if (envelope.event_type === "handoff.recorded")
    return { seq, at, role: "handoff", text: noteStep(event, dossier)?.text ?? null };
  if (envelope.event_type !== "message.recorded") return undefined;
  return {
    seq,
    at,
    role: envelope.role ?? "agent",
    text: detail?.text?.trim() ?? null,
    leftOut: leftOutBytes !== undefined,
  };
}

export function turnsOf(dossier: Dossier): Turn[] {
  const turns: Turn[] = [];
  for (const entry of interleave(dossier)) {
    const message = isDeed(entry) ? undefined : messageOf(entry, dossier);
    if (!isDeed(entry) && !message) continue;
    let turn = turns.at(-1);
    if (!turn || message?.role === "customer") {
      turn = {
        seq: isDeed(entry) ? entry.action.firstSeq : entry.envelope.seq,

        messages: [],
        changes: [],
        reads: [],
      };
      turns.push(turn);
    }
    if (message) turn.messages.push(message);
    if (!isDeed(entry)) continue;

    (isRead(entry.action) ? turn.reads : turn.changes).push(loneLineOf(entry, dossier));
  }
  return turns;
}

/** The agent's last word on it: its first message after the last attempt or decision, or else the one before that. */
function saidOf({ events }: Deed, messages: LoggedEvent[]): string | null {
  const receipt = events.findLast(({ envelope }) => envelope.event_type === "receipt.issued");
  if (receipt?.detail?.text) return receipt.detail.text;
  const last = events.findLast(({ envelope }) =>
    /^(tool\.attempt|approval|policy|action\.proposed)/.test(envelope.event_type),
  );
  const after = (event: LoggedEvent | undefined) => (message: LoggedEvent) =>
    event !== undefined && compareEvents(message.envelope, event.envelope) > 0;
  return (messages.find(after(last)) ?? messages.findLast(after(events[0])))?.detail?.text ?? null;
}

export interface Comparisons {
  /** The latest ones, if there are many. */
  compared: Comparison[];
  total: number;
  /** Calls that cannot be compared, since their tools are not in the catalogue. */
  unclassified: number;
}

/** For the latest `count` actions that can change something. */
export function comparisonsOf(dossier: Dossier, count: number): Comparisons {
  const messages = dossier.notes.filter((note) => isMessageFrom(note, "agent"));
  const changes = changesIn(dossier);
  const known = changes.filter((deed) => !isUnclassified(deed));
  const compared = known.slice(-count).map((deed) => ({
    ...lineOf(deed, dossier),
    said: saidOf(deed, messages),
    verdict: verdictOf(deed, dossier),
    confirmed: changedText(deed, dossier).join(" "),
    reply: replyFor(deed, dossier),
  }));
  const unlisted = sumOf(dossier.unlisted.filter(({ read }) => !read));
  return { compared, total: known.length + unlisted, unclassified: changes.length - known.length };
}
