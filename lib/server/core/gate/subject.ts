import { LRUCache } from "lru-cache";
import type { Action } from "@/lib/domain/action";
import type { Told } from "@/lib/domain/call-seen";
import type { Key } from "@/lib/domain/envelope";
import { keysAround } from "@/lib/domain/history/filings";
import type { Call as Counted } from "@/lib/domain/limits/buckets";
import type { Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { shared } from "@/lib/shared";
import { loadActions } from "../log/read";
import { anotherAgent } from "../record/prepare";

/** The action that a later call is about: what its proposal fixed for good, which preparing that call needs. */
export interface Subject extends Pick<Action, "key" | "traceKey" | "scopes" | "unhashed">, Counted {
  around: Key[];
  /** Known only if this node took the proposal, and a rule read `call`. */
  told?: Told;
}

/** Most actions end within seconds of their proposal. `told` names a customer, so it is not kept for long. */
const subjects = shared(
  "gate subjects",
  () =>
    new LRUCache<string, Subject>({
      ttl: 10 * 60_000,
      ttlAutopurge: false,
      maxSize: 8 * 1024 * 1024,
      sizeCalculation: ({ told }) => 512 + (told ? JSON.stringify(told).length : 0),
    }),
);

export function rememberSubject({ workspace }: Caller, action: Action, told?: Told): Subject {
  const { key, traceKey, tool, operation, scopes, tenantKey, unhashed } = action;
  const { kind, targetKey, customerKey, conversationKey, agent, amount } = action;
  const counted = { tool, operation, kind, targetKey, customerKey, conversationKey, tenantKey, agent, amount };
  const subject = { ...counted, key, traceKey, scopes, unhashed, around: keysAround(action), told };
  if (action.gated) subjects.set(workspace.logId + key, subject);
  return subject;
}

async function loadSubject(caller: Caller, key: Key): Promise<Subject> {
  const [loaded] = await loadActions(caller, [key], { details: false });
  if (!loaded) throw notFound("action");
  return rememberSubject(caller, loaded.action);
}

/** A key that was made for one agent cannot carry on another's action. */
export async function subjectOf(caller: Caller, id: string): Promise<Subject> {
  const keys = keysOf(caller.workspace);
  const key = keys.id(id);
  const subject = subjects.get(caller.workspace.logId + key) ?? (await loadSubject(caller, key));
  const own = caller.kind === "key" ? caller.agentId : undefined;
  if (own !== undefined && subject.agent?.id !== undefined && subject.agent.id !== keys.label(own)) {
    const { code, message } = anotherAgent(own);
    throw new Refusal(403, code, message);
  }
  return subject;
}
