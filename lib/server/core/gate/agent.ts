import { isDeepStrictEqual } from "node:util";
import type { Action } from "@/lib/domain/action";
import { type Told, toldIn } from "@/lib/domain/call-seen";
import { type Key, proposalIn } from "@/lib/domain/envelope";
import type { Claim } from "@/lib/domain/gate/begin";
import { type Call, isInScope } from "@/lib/domain/gate/policy";
import type { Proposal } from "@/lib/domain/gate/propose";
import { asProposed } from "@/lib/domain/gate/propose";
import type { Executor } from "@/lib/domain/gate/settle";
import { keysAround } from "@/lib/domain/history/filings";
import { threadQuestionOf } from "@/lib/domain/history/revisits";
import { receiptText } from "@/lib/domain/story/reply";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { invalid, notFound } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import { type ActionReply, type Grant, LIMITS } from "@/sdk/src/contract";
import type { Settings } from "../log/settings";
import type { ThreadQuestion } from "../log/thread";
import { callKeyOf, speakAs } from "../record/prepare";
import type { Book } from "../write/book";
import { callOf, scopesHeld, storedTold, toolOf } from "./call";
import { BODIES, type Fields, laterDraft, readBody, without } from "./calls";
import { conversationOfTrace, prepareProposal, prepareSuccessor, scopeLimit } from "./proposals";
import { rule } from "./rule";
import { rememberSubject, type Subject, subjectOf } from "./subject";

/** Made under the lock, once, and only if the payload did change, since it inherits from the stored proposal. */
function successorOf(
  caller: Caller,
  settings: Settings,
  key: Key,
  call: Fields,
  told?: Told,
): (book: Book) => Proposal {
  let successor: Proposal | undefined;
  return (book) => {
    const original = proposalIn(book.set.entries.get(key)?.events ?? []);
    if (!original) throw new Error("A gated action has no proposal.");
    successor ??= prepareSuccessor(caller, settings, original, call, told);
    return successor;
  };
}

const threadsFor = (action: Pick<Subject, "key" | "conversationKey" | "traceKey">, { tool }: Call): ThreadQuestion[] =>
  tool?.facts.length ? [{ ...threadQuestionOf(action), sources: tool.sources }] : [];

function executorOf(caller: Caller, settings: Settings, subject: Subject): Executor {
  const tool = toolOf(settings, subject);
  return { keyId: caller.id, holdsScope: isInScope({ tool, scopes: scopesHeld(caller, tool) }) };
}

export async function propose(caller: Caller, body: unknown): Promise<ActionReply> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.propose);
  // Before handoffs are looked up, which go by the agent.
  speakAs(caller, sent);
  const keys = keysOf(caller.workspace);
  if (sent.trace_id !== undefined) sent.conversation_id ??= await conversationOfTrace(caller, sent.trace_id);
  const ids = { action_id: sent.action_id ?? newId("act"), trace_id: sent.trace_id ?? newId("tr") };
  return rule(caller, async (settings) => {
    const scoped = toolOf(settings, sent)?.entry.scope !== undefined;
    const scopes = scoped ? await scopeLimit(caller, sent) : sent.scopes;
    const proposal = prepareProposal(caller, settings, { ...sent, ...ids, scopes });
    const action = asProposed(proposal, currentTime());
    const { key, traceKey } = action;
    const { draft, call } = proposal;
    const named = sent.action_id !== undefined;
    const told = call.tool?.reads("call") ? toldIn(draft.detail, draft.evidence) : undefined;
    const successor = successorOf(caller, settings, key, { ...sent, scopes }, told);
    const hashAs = ({ unhashed }: Action): string =>
      isDeepStrictEqual(unhashed, draft.event.unhashed)
        ? (draft.event.input_hash as string)
        : keys.inputHash(key, callKeyOf(keys, sent, unhashed));
    return {
      key,
      command(book) {
        const claim = (known: Action): Claim => ({ inputHash: hashAs(known), call, successor: () => successor(book) });
        return { type: "propose", key, proposal, named, claim };
      },
      isNew: !named,
      around: keysAround(action),
      threads: threadsFor(action, call),
      counted: action,
      traces: traceKey && sent.trace_id !== undefined ? [traceKey] : [],
      // A repeated proposal may say other things than the one that was recorded.
      after: (stored, logged) => rememberSubject(caller, stored, logged.includes(draft) ? told : undefined),
    };
  });
}

export async function begin(caller: Caller, actionId: string, body: unknown): Promise<Grant> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.begin);
  const { input = null, attempt_id = newId("att"), timeout_ms = LIMITS.defaultLeaseMs } = sent;
  if (timeout_ms < 1 || timeout_ms > LIMITS.maxLeaseMs)
    throw invalid(`timeout_ms must be from 1 to ${LIMITS.maxLeaseMs} (15 minutes).`);
  const subject = await subjectOf(caller, actionId);
  const keys = keysOf(caller.workspace);
  const { key, around } = subject;
  const attemptKey = keys.id(attempt_id);
  let grant = { idempotency_key: "", lease_expires_at: "" };

  const reply = await rule(caller, async (settings) => {
    const told = toolOf(settings, subject)?.reads("call")
      ? (subject.told ?? (await storedTold(caller, key)))
      : undefined;
    const draft = laterDraft(caller, settings, subject, "tool.attempt.started", {
      ...sent,
      action_id: actionId,
      attempt_id,
      timeout_ms,
    });
    const { event, detail = {}, evidence = {} } = draft;
    const inputHash = event.input_hash ?? "";
    const firstKey = keys.idempotencyKey(subject.tenantKey, key, inputHash);
    const keyOf = ({ keyRound }: Action): string => (keyRound ? `${firstKey}_${keyRound + 1}` : firstKey);
    // The hash shows that the input is the proposal's, so it is not stored again.
    const started = (action: Action) => ({
      event: {
        ...without(event, ["call_key", "whole_call_key", "target_key", "amount"]),
        idempotency_digest: keys.id(keyOf(action)),
      },
      detail: {
        ...without(detail, ["input", "action_id", "consequence", "target", "lookup"]),
        idempotency_key: keyOf(action),
      },
      evidence: without(evidence, ["input"]),
    });
    const claim = {
      inputHash,
      call: callOf(caller, settings, subject, input, draft, told),
      attemptKey,
      timeoutMs: timeout_ms,
      started,
    };
    const successor = successorOf(caller, settings, key, { input }, told);
    return {
      key,
      around,
      threads: threadsFor(subject, claim.call),
      counted: subject,
      command: (book) => ({
        type: "begin",
        key,
        request: { ...claim, successor: () => successor(book) },
      }),
      after(action) {
        grant = {
          idempotency_key: keyOf(action),
          lease_expires_at: action.attempts.find((one) => one.key === attemptKey)?.leaseUntil ?? "",
        };
      },
    };
  });
  return {
    attempt_id,
    ...grant,
    metadata: { trace_id: reply.trace_id ?? reply.action_id, action_id: reply.action_id },
  };
}

export async function finish(caller: Caller, actionId: string, attemptId: string, body: unknown): Promise<ActionReply> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.finish);
  const subject = await subjectOf(caller, actionId);
  const { key, around } = subject;
  return rule(caller, (settings) => {
    const draft = laterDraft(caller, settings, subject, "tool.attempt.finished", sent);
    const executor = executorOf(caller, settings, subject);
    draft.event.attempt_key = keysOf(caller.workspace).id(attemptId);
    return { key, around, command: () => ({ type: "finish", key, draft, executor }) };
  });
}

export async function check(caller: Caller, actionId: string, body: unknown): Promise<ActionReply> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.check);
  const subject = await subjectOf(caller, actionId);
  const { key, around } = subject;
  return rule(caller, (settings) => {
    const draft = laterDraft(caller, settings, subject, "status.checked", sent);
    const entry = toolOf(settings, subject)?.entry;
    const executor = executorOf(caller, settings, subject);
    const settling = { settleS: entry?.settle_s ?? 60, idempotentForS: entry?.idempotent_for_s ?? 0 };
    return { key, around, command: () => ({ type: "check", key, draft, settling, executor }) };
  });
}

export async function receipt(
  caller: Caller,
  actionId: string,
): Promise<{ text: string; external_reference: string | null }> {
  authorize(caller, "gate:use");
  const subject = await subjectOf(caller, actionId);
  const { key, around } = subject;
  let ruled: Action | undefined;
  const reply = await rule(caller, (settings) => ({
    key,
    around,
    command: (book) => ({
      type: "receipt",
      executor: executorOf(caller, settings, subject),
      key,
      text: (action) => receiptText(action, book.set.entries.get(key)?.row?.consequence),
    }),
    after: (action) => (ruled = action),
  }));
  const external_reference = reply.effects[0]?.external_reference ?? null;
  if (!ruled) throw notFound("action");
  return { text: receiptText(ruled, reply.consequence), external_reference };
}
