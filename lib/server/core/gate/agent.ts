import type { Action } from "@/lib/domain/action";
import { type Key, keyInAlias, proposalIn } from "@/lib/domain/envelope";
import type { Claim } from "@/lib/domain/gate/begin";
import type { Proposal } from "@/lib/domain/gate/propose";
import { asProposed } from "@/lib/domain/gate/propose";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import { type ActionReply, type Grant, LIMITS } from "@/sdk/src/contract";
import type { Settings } from "../log/settings";
import { callKeyOf } from "../record/prepare";
import type { Book } from "../write/book";
import { probeOf } from "../write/neighbours";
import { BODIES, type Fields, laterDraft, readBody, rememberSubject, subjectOf, without } from "./calls";
import { conversationOfTrace, policyOn, prepareProposal, prepareSuccessor, scopeLimit } from "./proposals";
import { rule } from "./rule";

/** Made under the lock, and only if the payload did change, since it inherits from the stored proposal. */
const successorOf = (caller: Caller, settings: Settings, book: Book, key: Key, call: Fields) => (): Proposal => {
  const original = proposalIn(book.set.entries.get(key)?.events ?? []);
  if (!original) throw new Error("A gated action has no proposal.");
  return prepareSuccessor(caller, settings, original, call);
};

export async function propose(caller: Caller, body: unknown): Promise<ActionReply> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.propose);
  const keys = keysOf(caller.workspace);
  if (sent.trace_id !== undefined) sent.conversation_id ??= await conversationOfTrace(caller, sent.trace_id);
  const ids = { action_id: sent.action_id ?? newId("act"), trace_id: sent.trace_id ?? newId("tr") };
  return rule(caller, async (settings) => {
    const scoped = settings.catalogue.find(sent.tool ?? "", sent.operation)?.entry.scope !== undefined;
    const scopes = scoped ? await scopeLimit(caller, sent) : sent.scopes;
    const proposal = prepareProposal(caller, settings, { ...sent, ...ids, scopes });
    const action = asProposed(proposal.draft, currentTime());
    const { key, traceKey, callKey } = action;
    const named = sent.action_id !== undefined;
    return {
      key,
      command(book) {
        const successor = successorOf(caller, settings, book, key, { ...sent, scopes });
        const hashAs = ({ unhashed }: Action): string => keys.inputHash(key, callKeyOf(keys, sent, unhashed));
        const claim = (known: Action): Claim => ({ inputHash: hashAs(known), policy: proposal.policy, successor });
        return { type: "propose", key, proposal, named, claim };
      },
      probe: action.kind === "read" ? undefined : { ...probeOf(action), callKey },
      traces: traceKey ? [traceKey] : [],
      after: (stored) => stored.gated && rememberSubject(caller, stored),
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
  const { key, probe } = subject;
  const attemptKey = keys.id(attempt_id);
  let grant = { idempotency_key: "", lease_expires_at: "" };

  const reply = await rule(caller, (settings) => {
    const {
      event,
      detail = {},
      evidence = {},
    } = laterDraft(caller, settings, subject, "tool.attempt.started", {
      ...sent,
      action_id: actionId,
      attempt_id,
      timeout_ms,
    });
    const inputHash = event.input_hash ?? "";
    const idempotency_key = keys.idempotencyKey(subject.tenantKey, key, inputHash);
    // The hash shows that the input is the proposal's, so it is not stored again.
    const started = {
      event: { ...without(event, ["call_key", "target_key", "amount"]), idempotency_digest: keys.id(idempotency_key) },
      detail: { ...without(detail, ["input", "action_id", "consequence", "target", "lookup"]), idempotency_key },
      evidence: without(evidence, ["input"]),
    };
    const claim = {
      inputHash,
      policy: policyOn(caller, settings, subject, input),
      attemptKey,
      timeoutMs: timeout_ms,
      started,
    };
    return {
      key,
      probe,
      command: (book) => ({
        type: "begin",
        key,
        request: { ...claim, successor: successorOf(caller, settings, book, key, { input }) },
      }),
      after({ attempts }) {
        grant = { idempotency_key, lease_expires_at: attempts.find((one) => one.key === attemptKey)?.leaseUntil ?? "" };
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
  const { key, probe } = subject;
  return rule(caller, (settings) => {
    const draft = laterDraft(caller, settings, subject, "tool.attempt.finished", sent);
    draft.event.attempt_key = keysOf(caller.workspace).id(attemptId);
    return { key, probe, command: () => ({ type: "finish", key, draft }) };
  });
}

export async function check(caller: Caller, actionId: string, body: unknown): Promise<ActionReply> {
  authorize(caller, "gate:use");
  const sent = readBody(body, BODIES.check);
  const subject = await subjectOf(caller, actionId);
  const { key, probe } = subject;
  return rule(caller, (settings) => {
    const draft = laterDraft(caller, settings, subject, "status.checked", sent);
    const entry = settings.catalogue.find(subject.tool ?? "", subject.operation)?.entry;
    const settling = { settleS: entry?.settle_s ?? 60, idempotentForS: entry?.idempotent_for_s ?? 0 };
    return { key, probe, command: () => ({ type: "check", key, draft, settling }) };
  });
}

export async function receipt(
  caller: Caller,
  actionId: string,
): Promise<{ text: string; external_reference: string | null }> {
  authorize(caller, "gate:use");
  const key = keysOf(caller.workspace).id(actionId);
  const words = (consequence?: string | null, reference?: string | null): string =>
    `Confirmed: ${consequence ?? "your request"}.${reference && !keyInAlias(reference) ? ` Your reference is ${reference}.` : ""}`;
  const reply = await rule(caller, () => ({
    key,
    command: (book) => ({
      type: "receipt",
      key,
      text: (reference) => words(book.set.entries.get(key)?.row?.consequence, reference),
    }),
  }));
  const external_reference = reply.effects[0]?.external_reference ?? null;
  return { text: words(reply.consequence, external_reference), external_reference };
}
