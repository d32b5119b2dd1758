import { fieldsOf, timeAt } from "@/lib/domain/envelope";
import { toActionReply } from "@/lib/domain/gate/reply";
import { shownId } from "@/lib/domain/shown-id";
import { knownTime } from "@/lib/domain/story/record";
import { storyText } from "@/lib/domain/story/story";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import type { Paging } from "@/lib/server/platform/paging";
import type { ActionReply, Agent, FindingKind, MessageRole, Page } from "@/sdk/src/contract";
import { type FindingReply, toFindingReply } from "../findings/reply";
import { listActionKeys } from "./action-list";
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
}

function toListedAction(loaded: LoadedAction): ListedAction {
  const { action, row } = loaded;
  return {
    ...toActionReply(loaded, timeAt(Date.now())),
    at: action.timed ? action.at : null,
    agent: action.agent ?? null,
    customer_id: shownId(row.customerId, row.customerKey),
    target: row.target,
    findings: row.findingKinds ?? [],
  };
}

/** It reads no detail, so `output` and `reason` are null and attempts go by their aliases. */
export async function listActionReplies(
  caller: Caller,
  filter: ActionFilter,
  paging: Paging,
): Promise<Page<ListedAction>> {
  const page = await listActionKeys(caller, filter, paging);
  return { ...page, items: (await loadActions(caller, page.items, { details: false })).map(toListedAction) };
}

export interface TraceReply {
  trace_id: string;
  conversation_id: string | null;
  story: string;
  messages: { seq: number; role: MessageRole | null; text: string | null; occurred_at: string | null }[];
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
    messages: messages.map(({ envelope, detail }) => ({
      seq: envelope.seq,
      role: fieldsOf(envelope).role ?? null,
      text: detail?.text ?? null,
      occurred_at: knownTime(envelope),
    })),
    actions: actions.map(toListedAction),
    findings: findings.map(toFindingReply),
    truncated,
  };
}
