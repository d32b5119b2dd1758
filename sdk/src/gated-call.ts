import { setTimeout as sleep } from "node:timers/promises";
import { type Ending, reportOf } from "./attempt";
import { contextIn, inContext, withContext } from "./context";
import type { ActionReply, Grant } from "./contract";
import { DeedbookDown, DeedbookError } from "./errors";
import { derivedId, randomId } from "./ids";
import { ended, Lease } from "./lease";
import type { Link } from "./link";
import { blocked, type Outcome, outcomeOf, outcomeOfEnding } from "./outcome";
import type { Subject } from "./parcel";
import { frozenCopy, toJson, withEdits } from "./payload";
import { markSpan } from "./span";
import { askDestination, checkRequest } from "./status-check";
import { type CallOptions, credentialOf, type Tool } from "./tool";
import type { ToolName } from "./tool-rules";
import { actionPath } from "./transport";

const PATIENCE_MS = 10_000;
const MAX_ATTEMPTS = 3;
const POLL_MS = 200;
const FIRST_BACKOFF_MS = 100;
const LONGEST_POLL_MS = 25_000;
/** Each refusal moves an action on. This bounds a call whose steps someone else keeps undoing. */
const MAX_REFUSALS = 10;

/** One call of a guarded tool. It does only what the gate's `next` says, until there is an outcome. */
export class GatedCall<Input, Output> {
  /** The gate's latest word. */
  action: ActionReply | undefined;
  input: Input;
  private readonly context;
  private ending: Ending<Output> | undefined;
  private attempts = 0;
  private refusals = 0;
  private hasChecked = false;
  private patienceMs: number;
  private readonly waitUntil: number;

  constructor(
    private readonly link: Link,
    private readonly tool: Tool<Input, Output>,
    input: Input,
    private readonly options: CallOptions,
  ) {
    const { callId, waitMs = tool.waitMs ?? 0, signal, ...fields } = options;
    this.input = frozenCopy(input);
    this.context = inContext(fields);
    this.patienceMs = tool.patienceMs ?? PATIENCE_MS;
    this.waitUntil = Date.now() + waitMs;
  }

  /** Returns an outcome only if the gate will hear no more of this input. */
  async propose(actionId = this.options.action_id): Promise<Outcome<Output> | undefined> {
    await this.link.rules.load();
    await this.catchUp({ ...this.context, action_id: actionId });
    try {
      const readId = actionId ? undefined : this.idIfRead();
      const request = { ...this.context, ...this.payload() };
      this.action = await this.post<ActionReply>("/actions", { ...request, action_id: actionId ?? readId });
      if (!this.action.outcome) throw new TypeError("This Deedbook is older than the SDK. Upgrade the server first.");
      // A read is made again, since its stored result is masked and may be stale.
      if (readId && this.action.next === "done") {
        this.action = await this.post("/actions", { ...request, action_id: randomId("act") });
      }
      return undefined;
    } catch (error) {
      return this.heed(error);
    }
  }

  async resume(actionId: string): Promise<Outcome<Output> | undefined> {
    const action = await this.link.transport.get<ActionReply>(actionPath(actionId));
    const { tool, operation = null } = this.tool.name;
    if (action.tool !== tool || action.operation !== operation) {
      throw new TypeError(`Action ${actionId} is a call of ${action.tool}, so ${tool} cannot resume it.`);
    }
    this.input = withEdits(this.input, action.edits);
    await this.catchUp(action);
    return this.propose(actionId);
  }

  async awaitDecision(): Promise<void> {
    while (this.action?.next === "await_approval" && !this.options.signal?.aborted) {
      if (!(await this.awaitApproval(this.action))) return;
    }
  }

  async run(): Promise<Outcome<Output>> {
    while (this.action && this.refusals < MAX_REFUSALS) {
      markSpan("action_id", this.action.action_id);
      const outcome = await this.step(this.action);
      if (outcome) return outcome;
    }
    return this.lastKnown();
  }

  /** From then on, no error may hide how the tool ended. */
  get hasRun(): boolean {
    return this.ending !== undefined;
  }

  get runsWhenDown(): boolean {
    const { whenDown, name } = this.tool;
    return whenDown ? whenDown === "run" : this.link.rules.of(name)?.kind === "read";
  }

  /** The best that can be said without the gate. */
  lastKnown(): Outcome<Output> {
    const { action, ending } = this;
    if (!action) return blocked(undefined);
    if (ending) return outcomeOfEnding(action, ending);
    const wouldRun = action.next === "begin" || action.next === "retry";
    return wouldRun ? blocked(action.action_id) : outcomeOf(action);
  }

  /** Rules read earlier results, so none may be missing. A call that would run unasked had better still ask. */
  private async catchUp(subject: Subject): Promise<void> {
    await this.link.outbox.catchUp(subject).catch((error) => {
      if (!this.runsWhenDown) throw error;
    });
  }

  private async step(action: ActionReply): Promise<Outcome<Output> | undefined> {
    if (action.state === "superseded") return this.followEdit(action);
    const isRepeat = action.next === "done" || action.state === "started";
    // A repeat asks too, so that the gate's refusal shows in the trace.
    if (isRepeat && this.attempts + this.refusals === 0 && !this.hasChecked) return this.attempt(action);
    if (this.options.signal?.aborted) return outcomeOf(action, this.ending);

    const mayAttempt = action.state !== "started" && ["begin", "retry", "wait"].includes(action.next);
    if (mayAttempt && (await this.backOff(action))) return this.attempt(action);
    return (await this.learnMore(action)) ? undefined : outcomeOf(this.action ?? action, this.ending);
  }

  /** False if there is nothing more to wait for or ask. */
  private async learnMore(action: ActionReply): Promise<boolean> {
    if (action.next === "await_approval") return this.awaitApproval(action);
    if (action.next === "check_status" || action.next === "review") return this.checkStatus(action);
    if (action.state !== "started" || !(await this.pause(POLL_MS))) return false;
    this.action = await this.link.transport.get<ActionReply>(actionPath(action.action_id));
    return true;
  }

  private async backOff({ retry_after_ms }: ActionReply): Promise<boolean> {
    if (this.attempts >= (this.tool.maxAttempts ?? MAX_ATTEMPTS)) return false;
    return this.pause(retry_after_ms ?? (this.attempts > 0 ? FIRST_BACKOFF_MS * 2 ** (this.attempts - 1) : 0));
  }

  /** Only an approver's edit is followed: any other successor holds somebody else's input. */
  private async followEdit(action: ActionReply): Promise<Outcome<Output> | undefined> {
    const id = action.successor_id;
    const successor = id ? await this.link.transport.get<ActionReply>(actionPath(id)) : undefined;
    return id && successor?.edits ? this.resume(id) : outcomeOf(action);
  }

  private async awaitApproval({ action_id }: ActionReply): Promise<boolean> {
    const waitMs = Math.min(this.waitUntil - Date.now(), LONGEST_POLL_MS);
    if (waitMs <= 0) return false;
    const path = actionPath(action_id, `?wait=${waitMs / 1000}`);
    try {
      this.action = await this.link.transport.get<ActionReply>(path, { waitMs, signal: this.options.signal });
    } catch (error) {
      // A person may take longer than a restart of Deedbook does.
      if (!(error instanceof DeedbookDown)) throw error;
    }
    if (this.action?.next === "await_approval") await sleep(POLL_MS);
    return true;
  }

  private async attempt(action: ActionReply): Promise<Outcome<Output> | undefined> {
    const { tool } = this;
    // The rules are asked again, and a read may have ended while a person was deciding.
    await this.catchUp(action);
    const lease = new Lease(tool.timeoutMs);
    const attemptId = randomId("att");
    const asked = {
      attempt_id: attemptId,
      timeout_ms: lease.ms,
      destination: tool.destination,
      credential_id: credentialOf(tool),
    };
    let grant: Grant;
    try {
      grant = await this.post(actionPath(action.action_id, "/attempts"), {
        ...this.who(),
        ...asked,
        ...this.payload(),
      });
    } catch (error) {
      if (!(error instanceof DeedbookDown)) {
        this.refusals++;
        return this.heed(error);
      }
      if (action.next === "done") return outcomeOf(action);
      // The grant may have been made. Left alone, its lease would run out and call for a needless review.
      const unused = reportOf(ended("not_accepted", "The grant never arrived, so nothing was sent."));
      await this.link.outbox.finishLater(action, attemptId, unused, error);
      throw error;
    }

    markSpan("attempt_id", attemptId);
    this.attempts++;
    this.hasChecked = false;
    const context = { ...contextIn(this.context), trace_id: grant.metadata.trace_id };
    const finish = (ending: Ending<Output>) => this.finish(action, attemptId, ending);
    this.ending = await withContext(context, () => lease.run(tool, this.input, grant, finish));
    const finished = await finish(this.ending);
    this.action = finished ?? action;
    return finished ? undefined : outcomeOfEnding(action, this.ending);
  }

  /** Goes on from the action that a refusal describes. Anything but the gate's refusal is thrown again. */
  private heed(error: unknown): Outcome<Output> | undefined {
    const reply = error instanceof DeedbookError && error.status === 409 ? error.reply : undefined;
    const action = reply?.code === "payload_changed" ? reply.successor : reply?.action;
    if (!action || reply?.code === "not_proposed") throw error;
    this.action = action;
    return reply?.outcome && outcomeOf(action, undefined, reply.outcome);
  }

  private finish(action: ActionReply, attemptId: string, ending: Ending<Output>): Promise<ActionReply | undefined> {
    return this.link.outbox.finish(action, attemptId, {
      ...this.who(),
      ...this.tool.name,
      ...reportOf(ending),
    });
  }

  private async checkStatus(action: ActionReply): Promise<boolean> {
    if (!this.tool.check && (action.state === "pending" || action.next === "review")) return false;
    // Asking again is worthwhile only once "not found" can be believed.
    if (this.hasChecked && !(action.retry_after_ms && (await this.pause(action.retry_after_ms)))) return false;
    this.hasChecked = true;
    const answer = await askDestination(this.tool, this.input, action);
    const lastAttempt = action.attempts.at(-1)?.attempt_id ?? "";
    if (answer.status === "pending" && action.state === "pending") return false;

    if (answer.status === "pending" || answer.status === "rejected") {
      const verdict = { result: answer.status, reference: answer.reference, error: answer.reason };
      this.ending = { verdict, error: answer.reason };
      this.action = (await this.finish(action, lastAttempt, this.ending)) ?? action;
      return false;
    }
    const request = { ...this.who(), ...this.tool.name, ...checkRequest(answer.status, answer) };
    this.action = await this.post<ActionReply>(actionPath(action.action_id, "/checks"), request);
    return true;
  }

  private async pause(ms: number): Promise<boolean> {
    if (ms > this.patienceMs) return false;
    this.patienceMs -= ms;
    return ms === 0 || sleep(ms, true, { signal: this.options.signal }).catch(() => false);
  }

  /** The gate tells calls apart by their input, but never reads. Those need an id for a resent proposal to be one. */
  private idIfRead(): string | undefined {
    if (this.link.rules.of(this.tool.name)?.kind !== "read") return undefined;
    const { callId } = this.options;
    return callId
      ? derivedId("act", this.context.trace_id, callId, this.link.rules.strip(this.payload()))
      : randomId("act");
  }

  private payload() {
    return { ...this.tool.name, input: toJson(this.input ?? {}) };
  }

  private who() {
    const { run_id, job_id, actor, agent } = this.context;
    return { run_id, job_id, actor, agent };
  }

  private post<Reply>(path: string, body: ToolName & Record<string, unknown>): Promise<Reply> {
    return this.link.transport.post(path, this.link.rules.strip(body));
  }
}
