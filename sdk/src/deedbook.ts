import { type Context, currentContext, inContext, withContext } from "./context";
import type { ActionReply, Agent, MessageRole, ReportedEvent } from "./contract";
import { DeedbookDown } from "./errors";
import { GatedCall } from "./gated-call";
import { type DeedbookOptions, type Link, modeOf, openLink } from "./link";
import { observeCall } from "./observed-call";
import { blocked, type Outcome, outcomeOfEnding } from "./outcome";
import type { CallOptions, Guarded, GuardOptions, Mode, Run, Tool } from "./tool";
import type { ToolConfig, ToolName } from "./tool-rules";
import { actionPath } from "./transport";

export interface Receipt {
  text: string;
  external_reference: string | null;
}

const nameOf = (tool: string | ToolName): ToolName =>
  typeof tool === "string" ? { tool } : { tool: tool.tool, operation: tool.operation };

const registryKey = (tool: string | null, operation?: string | null): string =>
  JSON.stringify([tool, operation ?? null]);

/** A client for one workspace. It reads its settings, and connects, at first use. */
export class Deedbook {
  private opened: Link | undefined;
  private readonly resumers = new Map<string, Guarded<never, unknown>["resume"]>();

  constructor(private readonly options: DeedbookOptions = {}) {}

  get mode(): Mode {
    return modeOf(this.options);
  }

  private get link(): Link {
    this.opened ??= openLink(this.options);
    return this.opened;
  }

  /** Wraps `run` so that it runs only when the gate allows it, exactly as allowed, and takes effect at most once. */
  guard<Input, Output>(
    name: string | ToolName,
    run: Run<Input, Output>,
    options: GuardOptions<Input, Output> = {},
  ): Guarded<Input, Output> {
    const tool: Tool<Input, Output> = { ...options, name: nameOf(name), run };
    const observes = (): boolean => (tool.mode ?? this.mode) === "observe";

    const call = (input: Input, more: CallOptions = {}) =>
      observes() ? this.runUngated(tool, input, more) : this.runGated(tool, input, more);
    const resume = (actionId: string, input: Input, more: CallOptions = {}) =>
      this.runGated(tool, input, more, actionId);
    const propose = async (input: Input, more: CallOptions = {}) => {
      if (observes()) return undefined;
      const gated = new GatedCall(this.link, tool, input, more);
      await gated.propose().then(() => gated.awaitDecision(), unlessDown);
      return gated.action;
    };
    this.resumers.set(registryKey(tool.name.tool, tool.name.operation), resume);
    return Object.assign(call, { resume, propose });
  }

  /** Records `run` and changes nothing else: the wrapper returns what it returns, and throws what it throws. */
  observe<Input, Output>(
    name: string | ToolName,
    run: Run<Input, Output>,
    options: Pick<GuardOptions<Input, Output>, "classify" | "classifyError" | "destination" | "credentialId"> = {},
  ): (input: Input, options?: CallOptions) => Promise<Output> {
    const tool = { ...options, name: nameOf(name), run };
    return async (input, more = {}) => {
      const { ending } = await observeCall(this.link, tool, input, more);
      if ("error" in ending) throw ending.error;
      return ending.output;
    };
  }

  /** Goes on with an action of any tool that this client has guarded, such as when its approval arrives. */
  async resume(actionId: string, input: unknown, options?: CallOptions): Promise<Outcome<unknown>> {
    const action = await this.action(actionId).catch(unlessDown);
    if (!action) return blocked(actionId);
    const resume = this.resumers.get(registryKey(action.tool, action.operation));
    if (!resume) throw new TypeError(`Guard the tool ${action.tool} in this process before resuming ${actionId}.`);
    return resume(actionId, input as never, options);
  }

  /** The action as it stands, after waiting up to `waitMs` (a minute at most) if it awaits approval. */
  action(actionId: string, { waitMs = 0 } = {}): Promise<ActionReply> {
    return this.link.transport.get(actionPath(actionId, `?wait=${waitMs / 1000}`), { waitMs });
  }

  /** Asks for a fresh decision on an action that expired or was stopped. */
  reopen(actionId: string): Promise<ActionReply> {
    return this.link.transport.post(actionPath(actionId, "/reopen"), {});
  }

  /** The words that may be said to the customer. Refused with `no_confirmed_effect` unless an effect stands. */
  async receipt(actionId: string): Promise<Receipt> {
    await this.link.outbox.catchUp({ ...currentContext(), action_id: actionId });
    return this.link.transport.post(actionPath(actionId, "/receipt"), {});
  }

  /** Records any event in the current context. It is sent in the background, and this never throws. */
  record(event: ReportedEvent): void {
    this.link.outbox.record({ ...currentContext(), ...event });
  }

  message(role: MessageRole, text: string): void {
    this.record({ ...inContext({}), event_type: "message.recorded", role, text });
  }

  /** Runs `work` as another agent, in the same run and trace and with the same authority, or less. */
  handoff<Result>(to: Agent, work: () => Result, { scopes }: Pick<Context, "scopes"> = {}): Result {
    return withContext({ scopes }, () => {
      this.record({ event_type: "handoff.recorded", to_agent: to });
      return withContext({ agent: to }, work);
    });
  }

  /** What the catalogue says of a tool, as far as this process knows. */
  async catalogued(name: string | ToolName): Promise<ToolConfig | undefined> {
    await this.link.rules.load().catch(() => {});
    return this.link.rules.of(nameOf(name));
  }

  /** The agent that the key was made for, or null if none. Undefined until Deedbook has answered this process. */
  get keyAgent(): string | null | undefined {
    return this.link.rules.agentId;
  }

  /** Resolves once all that was recorded is in Deedbook or in the spool. Await it before `process.exit`. */
  flush(): Promise<void> {
    return this.link.outbox.flush();
  }

  private async runUngated<Input, Output>(tool: Tool<Input, Output>, input: Input, options: CallOptions) {
    const { actionId, ending } = await observeCall(this.link, tool, input, options);
    return outcomeOfEnding({ action_id: actionId, edits: null }, ending);
  }

  private async runGated<Input, Output>(
    tool: Tool<Input, Output>,
    input: Input,
    options: CallOptions,
    resumedId?: string,
  ): Promise<Outcome<Output>> {
    const call = new GatedCall(this.link, tool, input, options);
    try {
      return (await (resumedId ? call.resume(resumedId) : call.propose())) ?? (await call.run());
    } catch (error) {
      if (!call.hasRun) unlessDown(error);
    }
    const outcome = call.lastKnown();
    // An action that is resumed was waiting for something, and only the gate knows whether that has come.
    if (outcome.status !== "blocked" || !call.runsWhenDown || resumedId) return outcome;
    return this.runUngated(tool, call.input, { ...options, action_id: outcome.action_id ?? options.action_id });
  }
}

function unlessDown(error: unknown): undefined {
  if (!(error instanceof DeedbookDown)) throw error;
  return undefined;
}

/** The client that `DEEDBOOK_URL` and `DEEDBOOK_KEY` describe. */
export const deedbook: Deedbook = new Deedbook();
