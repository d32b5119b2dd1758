import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { canonicalJson } from "@/lib/log/canonical";
import type { CallOptions, Deedbook, GuardOptions, Json, Outcome, RunningAttempt, ToolName } from "@/sdk/src";
import { derivedId } from "@/sdk/src/ids";
import { withoutPaths } from "@/sdk/src/paths";
import type { ToolConfig } from "@/sdk/src/tool-rules";
import { answerOf, errorResult, storedResult } from "./answers";
import { type Audience, Conversations, type Origin } from "./conversations";
import { catalogueName, isFinal, type Params, type Result } from "./protocol";
import { holdsRoundedInteger } from "./results";
import { askStatus, type StatusTool } from "./status-tool";
import { type Server, ToolCall } from "./tool-call";

export interface GateSettings {
  /** The catalogue's `tool` for this whole server. Each MCP tool is then an `operation`. */
  server?: string | undefined;
  waitMs: number;
  timeoutMs: number;
  /** A call that is still running by then is answered "pending", ahead of the client's own timeout. */
  replyWithinMs: number;
  warn(message: string): void;
}

export type CallParams = Params & { name: string };

const STILL_RUNNING = "Deedbook: pending. It is still running. Make the same call again to get its result.";
const INTRODUCTION_MS = 1000;
const KEPT_RESULT_BYTES = 4 * 1024 * 1024;

const inputOf = (params: Params): Json => (params.arguments ?? {}) as Json;

function identityOf(params: CallParams, entry: ToolConfig | undefined): string {
  const unhashed = Object.entries(entry?.fields ?? {}).flatMap(([path, rule]) =>
    rule === "volatile" || rule === "credential" ? [path] : [],
  );
  return derivedId("call", params.name, canonicalJson(withoutPaths(inputOf(params), "input", unhashed)));
}

/** Puts each `tools/call` of one audience through the gate. */
export class McpGate {
  private readonly conversations: Conversations;
  /** Gives the first observed call a moment to learn the key's agent. Later ones never wait. */
  private readonly introduced: Promise<unknown>;
  private readonly running = new Set<Promise<unknown>>();
  /** By action. A replay is better served from here than from the log, where it is masked. */
  private readonly results = new LRUCache<string, Result>({
    maxSize: KEPT_RESULT_BYTES,
    sizeCalculation: (result) => JSON.stringify(result).length,
  });
  /** The gate takes each read for a new one, so those that wait for a person or for input are remembered here. */
  private readonly openReads = new LRUCache<string, string>({ max: 200 });

  constructor(
    private readonly deedbook: Deedbook,
    private readonly server: Server,
    private readonly settings: GateSettings,
    audience: Audience,
  ) {
    this.conversations = new Conversations(audience, settings.warn);
    this.introduced = Promise.race([deedbook.catalogued(""), sleep(INTRODUCTION_MS, null, { ref: false })]);
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** Rejects with the server's own JSON-RPC error, if that is the answer. */
  call(params: CallParams, origin: Origin, cancel: AbortSignal): Promise<Result> {
    if (holdsRoundedInteger(params.arguments)) {
      return Promise.resolve(
        errorResult("Deedbook: not run. Send an integer past 2^53 as a string, or it is rounded."),
      );
    }
    const isObserved = this.deedbook.mode === "observe";
    return this.track(isObserved ? this.observe(params, origin, cancel) : this.gate(params, origin, cancel));
  }

  /** Resolves once every call has been reported. A task gets as long as a call would, and is then unknown. */
  async settled(): Promise<void> {
    const leaving = setTimeout(() => this.server.tasks.leave(), this.settings.timeoutMs);
    while (this.running.size > 0) await Promise.allSettled(this.running);
    clearTimeout(leaving);
    await this.deedbook.flush();
  }

  private async observe(params: CallParams, origin: Origin, cancel: AbortSignal): Promise<Result> {
    await this.introduced;
    const call = new ToolCall(this.server, params, "observed", cancel);
    const { context } = this.place(params, origin, identityOf(params, undefined));
    const tool = this.deedbook.observe(this.nameOf(params), (_: Json, attempt) => call.run(attempt), call.classifiers);
    return this.firstWord(
      call,
      tool(inputOf(params), context).then(() => call.result as Result),
    );
  }

  private async gate(params: CallParams, origin: Origin, cancel: AbortSignal): Promise<Result> {
    const entry = await this.deedbook.catalogued(this.nameOf(params));
    const isRead = entry?.kind === "read";
    const identity = identityOf(params, entry);
    const { context, traces } = this.place(params, origin, identity);
    const call = new ToolCall(this.server, params, isRead ? "read" : "change", cancel);
    const guarded = (more: CallOptions) => this.guard(call, params, entry, { ...context, ...more });

    if (isRead) {
      const read = derivedId("read", context, identity);
      const action_id = this.openReads.get(read);
      this.openReads.delete(read);
      const answer = guarded({ action_id }).then((outcome) => {
        const isOpen = outcome.status === "pending" || (call.result && !isFinal(call.result));
        if (isOpen && outcome.action_id) this.openReads.set(read, outcome.action_id);
        return this.answer(outcome, call, params);
      });
      return this.firstWord(call, answer);
    }

    const answer = guarded({ trace_id: context.trace_id ?? traces.traceOf(identity) }).then((outcome) => {
      if (outcome.status === "done") traces.tookEffect(identity);
      const hasStopped = outcome.status === "expired" || (outcome.status === "failed" && !outcome.retryable);
      if (hasStopped) traces.cameToNothing(identity);
      return this.answer(outcome, call, params);
    });
    const late = sleep(this.settings.replyWithinMs, errorResult(STILL_RUNNING), { ref: false });
    return Promise.race([this.firstWord(call, answer), late]);
  }

  /** A key that was made for one agent can speak as no other, whatever the client calls itself. */
  private place(params: CallParams, origin: Origin, identity: string): ReturnType<Conversations["place"]> {
    const { keyAgent } = this.deedbook;
    const agent = keyAgent === null ? origin.agent : origin.agent && { ...origin.agent, id: keyAgent };
    return this.conversations.place(params, { ...origin, agent }, identity);
  }

  private guard(call: ToolCall, params: CallParams, entry: ToolConfig | undefined, context: CallOptions) {
    const isRead = entry?.kind === "read";
    const run = async (input: Json, attempt: RunningAttempt) => {
      const { action_id } = attempt.metadata;
      const _meta = { "deedbook/idempotency_key": attempt.idempotencyKey, "deedbook/action_id": action_id };
      const output = await call.run(attempt, { arguments: input, _meta });
      if (!isRead && call.verdict?.result === "succeeded") this.results.set(action_id, call.result);
      return output;
    };
    const options: GuardOptions<Json, Json> = {
      ...call.classifiers,
      waitMs: this.settings.waitMs,
      timeoutMs: this.settings.timeoutMs,
      maxAttempts: isRead ? 1 : undefined,
      check: (input, inquiry) => askStatus(this.server, params, entry?.check as StatusTool | undefined, input, inquiry),
    };
    return this.deedbook.guard(this.nameOf(params), run, options)(inputOf(params), { ...context, signal: call.signal });
  }

  private async answer(outcome: Outcome<Json>, call: ToolCall, params: CallParams): Promise<Result> {
    if (outcome.status === "done" && outcome.replayed) {
      const kept = this.results.get(outcome.action_id);
      return answerOf(outcome, kept ?? storedResult(outcome.output, await this.server.tools.outputTestFor(params)));
    }
    // Where nothing happened, the server's own words serve the client best.
    const didNothing = outcome.status === "failed" || (call.nature === "read" && outcome.status === "unknown");
    if (didNothing && call.error) throw call.error;
    if (didNothing && call.result && (call.result.isError || !isFinal(call.result))) return call.result;
    // The words of an error result are in the outcome's message already.
    return answerOf(outcome, call.result?.isError ? undefined : call.result);
  }

  /** The answer or, if the call becomes a task, its handle. The answer then waits for the client's `tasks/get`. */
  private firstWord(call: ToolCall, answer: Promise<Result>): Promise<Result> {
    this.track(answer);
    const handle = call.task.then((task) => {
      this.server.tasks.expect(task, answer);
      return task;
    });
    return Promise.race([answer, handle]);
  }

  private track<Value>(work: Promise<Value>): Promise<Value> {
    const forget = () => this.running.delete(work);
    this.running.add(work);
    work.then(forget, forget);
    return work;
  }

  private nameOf({ name }: CallParams): ToolName {
    return catalogueName(name, this.settings.server);
  }
}
