import { fieldsOf, type Time, timeAt } from "@/lib/domain/envelope";
import { toActionReply } from "@/lib/domain/gate/reply";
import { shownId } from "@/lib/domain/shown-id";
import { knownTime } from "@/lib/domain/story/record";
import { storyText } from "@/lib/domain/story/story";
import { isLeftOut } from "@/lib/server/core/log/bounded";
import { type LoadedAction, loadFirstActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import { type Paging, toPage } from "@/lib/server/platform/paging";
import type { ActionReply, Agent, FindingKind, MessageRole, Page } from "@/sdk/src/contract";
import { type FindingReply, toFindingReply } from "../findings/reply";
import { cursorAt, readActionKeys } from "./action-list";
import type { ActionFilter } from "./filters";
import type { Trace } from "./trace";

// The JSON that the API and `deedbook explain` give.

interface ListedAction extends ActionReply {
  /** Null when no time was recorded. */
  at: string | null;
  agent: Agent | null;
  customer_id: string | null;
  target: string | null;
  findings: FindingKind[];
  /** A large payload of it did not fit into this reply, so its `output` may be missing. The action's own address has it. */
  abridged?: true;
}

function toListedAction(loaded: LoadedAction, now: Time): ListedAction {
  const { action, row, events } = loaded;
  // A spread with more fields after it would take a fifth of the time of a whole list.
  return Object.assign(toActionReply(loaded, now), {
    at: action.timed ? action.at : null,
    agent: action.agent ?? null,
    customer_id: shownId(row.customerId, row.customerKey),
    target: row.target,
    findings: row.findingKinds ?? [],
    abridged: events.some(isLeftOut) || undefined,
  });
}

function toListedActions(loaded: LoadedAction[]): ListedAction[] {
  const now = timeAt(Date.now());
  return loaded.map((one) => toListedAction(one, now));
}

/** It reads no detail, so `output` and `reason` are null and attempts go by their aliases. */
export async function listActionReplies(
  caller: Caller,
  filter: ActionFilter,
  paging: Paging,
): Promise<Page<ListedAction>> {
  const rows = await readActionKeys(caller, filter, paging);
  const keys = toPage(rows, paging, cursorAt).items.map(({ key }) => key);
  const { loaded, covered } = await loadFirstActions(caller, keys, { details: false });
  return { ...toPage(rows, paging, cursorAt, covered), items: toListedActions(loaded) };
}

export interface TraceReply {
  trace_id: string;
  conversation_id: string | null;
  story: string;
  messages: {
    seq: number;
    role: MessageRole | null;
    text: string | null;
    occurred_at: string | null;
    abridged?: true;
  }[];
  actions: ListedAction[];
  findings: FindingReply[];
  truncated: boolean;
}

export function toTraceReply({
  id,
  conversationId,
  dossier,
  focusId,
  actions,
  findings,
  truncated,
}: Trace): TraceReply {
  const messages = dossier.notes.filter(({ envelope }) => envelope.event_type === "message.recorded");
  return {
    trace_id: id,
    conversation_id: conversationId,
    story: storyText(dossier, focusId),
    messages: messages.map(({ envelope, detail, leftOutBytes }) => ({
      seq: envelope.seq,
      role: fieldsOf(envelope).role ?? null,
      text: detail?.text ?? null,
      occurred_at: knownTime(envelope),
      abridged: leftOutBytes !== undefined || undefined,
    })),
    actions: toListedActions(actions),
    findings: findings.map(toFindingReply),
    truncated,
  };
}
